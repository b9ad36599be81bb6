import type { Break, Quote } from "../analysis/change.js";

type Quotes = [Quote, Quote];

export function addedTwice(symbol: string, quotes: Quotes): Break {
  const advice = (other: string) => `Merge ${other} and use its \`${symbol}\`, or give yours another name`;
  return {
    rule: "duplicate_definition",
    severity: "high",
    symbol,
    quotes,
    describe: ({ here, there, line }) =>
      `${here} adds \`${symbol}\` at ${quotes[0].path}:${line}, and ${there} adds it too`,
    recommendation: "Keep one of the two definitions, or rename one.",
    advise: ({ here, there }) => [advice(there), advice(here)],
  };
}

/** `deed` is what the second quoted side did, such as "removed or renamed it". */
export function usedButGone(symbol: string, deed: string, quotes: Quotes, severity: Break["severity"] = "high"): Break {
  const { path } = quotes[0];
  return {
    rule: "api_contract",
    severity,
    symbol,
    quotes,
    describe: ({ here, there, line }) => `${here} uses \`${symbol}\` at ${path}:${line}, but ${there} ${deed}`,
    recommendation: `Use what replaces \`${symbol}\`, or keep it in the schema.`,
    advise: ({ here, there, line }) => [
      `Merge ${there}, and use what replaces \`${symbol}\` at ${path}:${line}`,
      `Keep \`${symbol}\` available, since ${here} uses it at ${path}:${line}`,
    ],
  };
}

export function nowRequired(symbol: string, quotes: Quotes, severity: Break["severity"]): Break {
  const { path } = quotes[0];
  return {
    rule: "api_contract",
    severity,
    symbol,
    quotes,
    describe: ({ here, there, line }) =>
      `${here} leaves out \`${symbol}\` at ${path}:${line}, but ${there} now requires it`,
    recommendation: `Supply \`${symbol}\` in the new code, or stop requiring it.`,
    advise: ({ here, there, line }) => [
      `Merge ${there}, and supply \`${symbol}\` at ${path}:${line}`,
      `Do not require \`${symbol}\` yet, since ${here} leaves it out at ${path}:${line}`,
    ],
  };
}
