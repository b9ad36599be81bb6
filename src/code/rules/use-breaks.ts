import type { Break, Quote } from "../analysis/change.js";
import type { Tree } from "../analysis/tree.js";
import type { Use } from "../facts.js";
import { describeCall, displaced } from "./fit.js";
import type { MergeTrees } from "./pair.js";
import { type Callee, type FileLine, symbolOf } from "./status.js";
import { declarationAt, successorOf } from "./successor.js";

function quoteOther({ other, merged }: MergeTrees, { path, line }: FileLine): Quote {
  return { side: other.change, path, line, text: line === 0 ? "(has no constructor here)" : merged.line(path, line) };
}

function declaration(tree: Tree, place: FileLine): string {
  return `\`${declarationAt(tree, place)}\``;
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
  const next = was && successorOf(pair, symbol, was);
  const isRenamed = next && next.line > 0 && next.name !== symbol;
  const fate = !next ? "removed, renamed or moved" : isRenamed ? `renamed to ${next.name}` : `moved to ${next.path}`;
  const remedy = !next
    ? `do without ${symbol}`
    : isRenamed
      ? `use ${next.name} in place of ${symbol}`
      : `take ${symbol} from ${next.path}`;
  const declared = isRenamed ? `: ${declaration(pair.other.tree, next)}` : "";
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
    describe: (words) => `${here.path}:${words.line} uses ${symbol}, which ${words.there} ${fate}${caveat}`,
    recommendation: `Have the new code ${remedy}, or keep ${symbol} available`,
    advise: ({ here: user, there, line }) => [
      `${next ? `Merge ${there}, and at` : "At"} ${here.path}:${line} ${remedy}${declared}`,
      `Keep ${symbol} available${next ? ` beside ${isRenamed ? next.name : next.path}` : ""}, since ${user} uses it at ${here.path}:${line}`,
    ],
  };
}

export function mismatch(
  pair: MergeTrees,
  here: Quote,
  { callee, why, sure }: { callee: Callee; why: string; sure: boolean },
): Break {
  const signature = callee.line > 0 ? declaration(pair.merged, callee) : `${callee.name} with no arguments`;
  return {
    rule: "signature_mismatch",
    severity: sure ? "high" : "medium",
    symbol: callee.name,
    quotes: [here, quoteOther(pair, callee)],
    describe: ({ line, there }) =>
      `${here.path}:${line} calls ${callee.name} with ${describeCall(callee.call)}; in ${there} it ${why}`,
    recommendation: `Bring the call up to the new signature of ${callee.name}, or keep the old form of call working`,
    advise: ({ here: caller, there, line }) => [
      `Merge ${there}, and fit the call at ${here.path}:${line} to ${signature}`,
      `Let ${callee.name} still take ${describeCall(callee.call)}, as ${caller} passes at ${here.path}:${line}`,
    ],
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
  const signature = callee.line > 0 ? declaration(pair.merged, callee) : callee.name;
  return {
    rule: "signature_changed",
    severity: "low",
    symbol: callee.name,
    quotes: [here, quoteOther(pair, callee)],
    describe: ({ line, there }) =>
      `${here.path}:${line} calls ${callee.name}, whose signature ${there} changed; the call still fits`,
    recommendation: "Check that the call still means what its author intended",
    advise: ({ here: caller, line }) => [
      `Check that the call at ${here.path}:${line} means the same with ${signature}`,
      `Check that ${callee.name} still does what ${caller} expects at ${here.path}:${line}`,
    ],
  };
}

export function unimplemented(
  pair: MergeTrees,
  here: Quote,
  { contract, implementer }: { contract: string; implementer: string },
  member: FileLine & { name: string; sure: boolean },
): Break {
  const who = implementer || "an object";
  const whom = implementer || "the object";
  const wanted = member.line > 0 ? declaration(pair.merged, member) : `\`${member.name}\``;
  return {
    rule: "unimplemented_member",
    severity: member.sure ? "high" : "medium",
    symbol: member.name,
    quotes: [here, quoteOther(pair, member)],
    describe: ({ line, there }) =>
      `${here.path}:${line} has ${who} of the type ${contract} without \`${member.name}\`, which ${there} requires`,
    recommendation: `Add \`${member.name}\` to ${whom}, or make it optional in ${contract}`,
    advise: ({ here: user, there, line }) => [
      `Merge ${there}, and add ${wanted} to ${whom} at ${here.path}:${line}`,
      `Make \`${member.name}\` optional in ${contract}, or give it a default, since ${user} lacks it at ${here.path}:${line}`,
    ],
  };
}
