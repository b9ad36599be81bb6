import type { Break, Quote, TreeChange } from "../analysis/change.js";
import { isReadable, type Sources } from "../analysis/session.js";
import { looksSecret, MASK, namesSecret } from "../secrets.js";
import { keyText } from "../settings.js";
import { holdsTranslations } from "./keys.js";
import type { Assignment } from "./read.js";

/** A value that one side gave a key. */
export interface FileAssignment extends Assignment {
  path: string;
}

export interface Contradiction {
  /** A key is `doubled` where its values are equal, or are no settings. */
  cause: "doubled" | "repeated" | "grouped" | "drifted";
  first: FileAssignment;
  second: FileAssignment;
}

const MAX_SHOWN = 80;
const MAX_QUOTED = 200;

const REASONS = {
  repeated: "so the merged file has the key twice",
  grouped: "and the two files are in one config group",
  drifted: "though the two files agreed before",
};

/** An item of a list is named by one of its values. */
const nameOf = ({ key }: Assignment) =>
  keyText(key.map((part) => (part.startsWith("[") && looksSecret(part) ? `[${MASK}]` : part)));

function shownValue({ kind, value }: Assignment, secret: boolean): string {
  if (kind !== "scalar") return kind === "map" ? "{…}" : "[…]";
  if (secret) return MASK;
  return value.length > MAX_SHOWN ? `${value.slice(0, MAX_SHOWN)}…` : value || '""';
}

async function quoteOf(sources: Sources, side: TreeChange, placed: FileAssignment, secret: boolean): Promise<Quote> {
  const { path, line } = placed;
  const text = await sources.text(side.after.blob(path) as string);
  const written = (isReadable(text) && text.split(/\r?\n/)[line - 1]) || "";
  // The line may hold another key's secret, or one in a comment.
  const safe = !secret && written.length <= MAX_QUOTED && !namesSecret(written) && !looksSecret(written);
  return { side, path, line, text: safe ? written : `${nameOf(placed)} = ${shownValue(placed, secret)}` };
}

export async function breakOf(
  sources: Sources,
  { cause, first, second }: Contradiction,
  sides: [first: TreeChange, second: TreeChange],
): Promise<Break> {
  const secret = [first, second].some(
    ({ name, kind, value }) => namesSecret(name) || (kind === "scalar" && looksSecret(value)),
  );
  const [name, ours, theirs] = [nameOf(second), shownValue(second, secret), shownValue(first, secret)];
  const quotes = await Promise.all([
    quoteOf(sources, sides[1], second, secret),
    quoteOf(sources, sides[0], first, secret),
  ]);
  if (cause === "doubled") return doubledKey(name, quotes);
  const other = nameOf(first) === name ? "it" : nameOf(first);
  const where = first.path === second.path ? "" : ` in ${first.path}`;
  // A value that is masked or cut must not be copied as it is shown.
  const copy = (to: FileAssignment, from: FileAssignment, side: string) =>
    shownValue(from, secret) === from.value
      ? `Set ${nameOf(to)} to ${from.value} in ${to.path}, as ${side} does`
      : `Give ${nameOf(to)} in ${to.path} the value that ${side} has in ${from.path}`;
  return {
    rule: "config_contradiction",
    severity: cause === "drifted" ? "medium" : "high",
    symbol: name,
    quotes,
    describe: ({ here, there, line }) =>
      `${here} sets ${name} to ${ours} at ${second.path}:${line}; ${there} sets ${other} to ${theirs}${where}, ${REASONS[cause]}`,
    recommendation: `Agree on one value for \`${name}\`, and ${cause === "repeated" ? "set it once" : "use it in both files"}`,
    advise: ({ here, there }) => [
      cause === "repeated"
        ? `Drop your ${name} from ${second.path}, since ${there} sets it to ${theirs}`
        : copy(second, first, there),
      cause === "repeated"
        ? `Drop your ${nameOf(first)} from ${first.path}, since ${here} sets it to ${ours}`
        : copy(first, second, here),
    ],
  };
}

function doubledKey(name: string, quotes: [Quote, Quote]): Break {
  const { path } = quotes[0];
  // The libraries that load translations take the later key, even from YAML.
  const isRefused = /(\.toml|Pipfile)$/i.test(path) || (/\.ya?ml$/i.test(path) && !holdsTranslations(path));
  const advice = (other: string) => `Drop your ${name} from ${path}, since ${other} adds it too`;
  return {
    rule: "duplicate_definition",
    severity: isRefused ? "high" : "medium",
    symbol: name,
    quotes,
    describe: ({ here, there, line }) =>
      `${here} adds ${name} at ${path}:${line}, and ${there} adds it too, so the merged file has the key twice, ${isRefused ? "which its format forbids" : "and one is silently lost"}`,
    recommendation: `Keep one \`${name}\``,
    advise: ({ here, there }) => [advice(there), advice(here)],
  };
}
