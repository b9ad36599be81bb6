import type { Break, Quote, TreeChange } from "../analysis/change.js";
import { isReadable, type Session } from "../analysis/session.js";
import type { Call } from "../facts.js";
import { describeCall } from "../rules/fit.js";
import type { NamedFile } from "./profile.js";

export function quoteAt(side: TreeChange, { path, blob }: NamedFile, line: number, session: Session): Quote {
  const text = session.text(blob);
  return { side, path, line, text: isReadable(text) ? (text.split("\n")[line - 1] ?? "").trimEnd() : "" };
}

/** `old` is the definition as it was, and `movedTo` the namespace that has the name now. */
export function missingOf(
  here: Quote,
  old: Quote,
  symbol: string,
  isSure: boolean,
  movedTo: string | undefined,
): Break {
  const place = movedTo || "the top level";
  const fate = movedTo === undefined ? "removed or renamed" : `moved to ${place}`;
  const remedy = movedTo === undefined ? `do without ${symbol}` : `take ${symbol} from ${place}`;
  const caveat = isSure ? "" : ", unless something that cannot be seen supplies it";
  return {
    rule: "missing_symbol",
    severity: isSure ? "high" : "medium",
    symbol,
    quotes: [here, { ...old, line: 0, text: `(no longer provides: ${old.text.trim()})` }],
    describe: ({ line, there }) => `${here.path}:${line} uses ${symbol}, which ${there} ${fate}${caveat}`,
    recommendation: `Have the new code ${remedy}, or keep ${symbol} available`,
    advise: ({ here: user, there, line }) => [
      `Merge ${there}, and at ${here.path}:${line} ${remedy}`,
      `Keep ${symbol} available, since ${user} uses it at ${here.path}:${line}`,
    ],
  };
}

export function mismatchOf(quotes: Break["quotes"], symbol: string, call: Call, why: string, isSure: boolean): Break {
  const [{ path }, callee] = quotes;
  return {
    rule: "signature_mismatch",
    severity: isSure ? "high" : "medium",
    symbol,
    quotes,
    describe: ({ line, there }) => `${path}:${line} calls ${symbol} with ${describeCall(call)}; in ${there} it ${why}`,
    recommendation: `Bring the call up to the new signature of ${symbol}, or keep the old form of call working`,
    advise: ({ here, there, line }) => [
      `Merge ${there}, and fit the call at ${path}:${line} to ${symbol} at ${callee.path}:${callee.line}`,
      `Let ${symbol} still take ${describeCall(call)}, as ${here} passes at ${path}:${line}`,
    ],
  };
}

export function duplicateOf(quotes: Break["quotes"], symbol: string, container: string, isSure: boolean): Break {
  const where = container ? `${container} in ${quotes[0].path}` : quotes[0].path;
  const adviceAgainst = (rival: string) => `Rename your ${symbol} in ${where}, or drop it and use that of ${rival}`;
  return {
    rule: "duplicate_definition",
    severity: isSure ? "high" : "medium",
    symbol,
    quotes,
    describe: ({ here, there }) => `${here} and ${there} both add ${symbol} to ${where}`,
    recommendation: `Keep one definition of ${symbol}, or give the two different names`,
    advise: ({ here, there }) => [adviceAgainst(there), adviceAgainst(here)],
  };
}
