import type { Finding } from "./finding.js";
import { PULL } from "./forge.js";

// Work that is called `pr:N` may be a stranger's, whose lines, names and paths must not reach an agent as text.

const isPull = (name: unknown) => typeof name === "string" && name.startsWith(PULL);
const NAMES_PULL = /\bpr:\d+/;

/** Keeps only what the other sides wrote. */
export function withoutForkText<Some extends Finding>(finding: Some): Some {
  const forks = finding.refs.filter(isPull).join(" and ");
  if (!forks) return finding;
  const evidence = finding.evidence.filter(({ ref, line }) => !isPull(ref) && line > 0);
  const files = finding.files.filter((path) => evidence.some((quoted) => quoted.path === path));
  return {
    ...finding,
    description: `${finding.refs.join(" and ")} collide${files.length > 0 ? ` in ${files.join(", ")}` : ""}. The text of ${forks} is withheld, since it may come from a fork`,
    symbol: "",
    files,
    evidence,
    recommendation: `Tell a person, who can read ${forks}`,
    actions: [],
  };
}

/** The same for every finding, warning, gap and verdict in an answer of the API. It is a reviver for `JSON.parse`. */
export function withholdingForkText(_key: string, value: unknown): unknown {
  if (!(value instanceof Object) || Array.isArray(value)) return value;
  const part = value as Record<string, unknown>;
  if (Array.isArray(part.refs) && Array.isArray(part.evidence)) return withoutForkText(value as Finding);
  const named = typeof part.message === "string" && part.code !== "other_target" && NAMES_PULL.exec(part.message);
  if (named) return { ...part, message: `${part.code}, about ${named[0]}` };
  if (![part.ref, part.topic_ref, part.conflicting_ref].some(isPull)) return value;
  const blank = { files: [], conflicted_files: [], output_tail: "" };
  return { ...part, ...Object.fromEntries(Object.entries(blank).filter(([key]) => key in part)) };
}
