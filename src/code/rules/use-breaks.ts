import type { Break, Quote } from "../analysis/change.js";
import type { Use } from "../facts.js";
import { describeCall, displaced } from "./fit.js";
import type { MergeTrees } from "./pair.js";
import { type Callee, type FileLine, symbolOf } from "./status.js";

function quoteOther({ other, merged }: MergeTrees, { path, line }: FileLine): Quote {
  return { side: other.change, path, line, text: line === 0 ? "(has no constructor here)" : merged.line(path, line) };
}

export function missing(
  pair: MergeTrees,
  here: Quote,
  { target }: Use,
  was: (FileLine & { private?: boolean }) | undefined,
  sure: boolean,
): Break {
  const symbol = symbolOf(target);
  const path = was?.path ?? here.path;
  const old = was?.line ? pair.own.tree.line(path, was.line).trim() : "";
  const certain = sure || was?.private === true;
  const caveat = certain ? "" : ", unless something that cannot be seen supplies it";
  return {
    rule: "missing_symbol",
    severity: certain ? "high" : "medium",
    symbol,
    quotes: [
      here,
      {
        side: pair.other.change,
        path,
        line: 0,
        text: old ? `(no longer provides: ${old})` : "(removed or moved this module)",
      },
    ],
    describe: (words) =>
      `${here.path}:${words.line} uses ${symbol}, which ${words.there} removed, renamed or moved${caveat}`,
    recommendation: `Change the use to what took the place of ${symbol}, or keep ${symbol} available`,
  };
}

export function mismatch(
  pair: MergeTrees,
  here: Quote,
  { callee, why, sure }: { callee: Callee; why: string; sure: boolean },
): Break {
  return {
    rule: "signature_mismatch",
    severity: sure ? "high" : "medium",
    symbol: callee.name,
    quotes: [here, quoteOther(pair, callee)],
    describe: ({ line, there }) =>
      `${here.path}:${line} calls ${callee.name} with ${describeCall(callee.call)}; in ${there} it ${why}`,
    recommendation: `Bring the call up to the new signature of ${callee.name}, or keep the old form of call working`,
  };
}

export function stillFits(pair: MergeTrees, here: Quote, before: Callee, callee: Callee): Break {
  const [old, now] = [before, callee].map(({ signatures }) => (signatures.length === 1 ? signatures[0] : undefined));
  const moved = old && now && displaced(callee.call, old, now);
  if (!moved) return note(pair, here, callee);
  // With an argument left over as well, the call cannot have been written for the new order.
  const surplus = callee.call.positional > now.parameters.length && !now.morePositional && !now.unsure;
  return mismatch(pair, here, { callee, why: `takes \`${moved}\` in another place`, sure: surplus });
}

export function note(pair: MergeTrees, here: Quote, callee: Callee): Break {
  return {
    rule: "signature_changed",
    severity: "low",
    symbol: callee.name,
    quotes: [here, quoteOther(pair, callee)],
    describe: ({ line, there }) =>
      `${here.path}:${line} calls ${callee.name}, whose signature ${there} changed; the call still fits`,
    recommendation: "Check that the call still means what its author intended",
  };
}

export function unimplemented(
  pair: MergeTrees,
  here: Quote,
  { contract, implementer }: { contract: string; implementer: string },
  member: FileLine & { name: string; sure: boolean },
): Break {
  const who = implementer || "a value";
  return {
    rule: "unimplemented_member",
    severity: member.sure ? "high" : "medium",
    symbol: member.name,
    quotes: [here, quoteOther(pair, member)],
    describe: ({ line, there }) =>
      `${here.path}:${line} has ${who} as a ${contract}; with ${there} it lacks the required ${member.name}`,
    recommendation: `Give ${who} the member ${member.name}, or give that member a default in ${contract}`,
  };
}
