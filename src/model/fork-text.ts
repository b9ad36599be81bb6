import type { Coverage } from "./coverage.js";
import type { Finding, Warning } from "./finding.js";
import { isPull } from "./forge.js";

// Work that is called `pr:N` may be a stranger's, whose lines, names and paths must not reach an agent as text.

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

/** Warnings that list paths, and do not say whose they are. */
const UNATTRIBUTED = ["submodule_not_judged", "merge_attribute"];

interface Account {
  warnings: Warning[];
  coverage: Coverage;
  error?: string;
  error_code?: string;
  findings?: Finding[];
  resolved?: Record<string, string>;
}

/** One warning lists the paths of every side. The gaps still give those of the others. */
function withoutForkPaths(answer: Account): Account {
  const { warnings, coverage, error, error_code, findings = [], resolved = {} } = answer;
  const ofForks = coverage.gaps.filter(({ ref }) => isPull(ref));
  const hasFork = [...Object.keys(resolved), ...findings.flatMap(({ refs }) => refs)].some(isPull);
  if (!hasFork && ofForks.length === 0) return answer;
  const codes = new Set([...UNATTRIBUTED, ...ofForks.map(({ code }) => code)]);
  const withheld = (code: string) => `${code}; its details are withheld, since they may come from a fork`;
  const gaps = coverage.gaps.map((gap) => (gap.ref === "" && codes.has(gap.code) ? { ...gap, files: [] } : gap));
  return {
    ...answer,
    warnings: warnings.map((each) => (codes.has(each.code) ? { ...each, message: withheld(each.code) } : each)),
    coverage: { ...coverage, gaps },
    ...(error && error_code && codes.has(error_code) && { error: withheld(error_code) }),
  };
}

/** The same for every finding, warning, gap, refusal and verdict in an answer of the API. It is a reviver for `JSON.parse`. */
export function withholdingForkText(_key: string, value: unknown): unknown {
  if (!(value instanceof Object) || Array.isArray(value)) return value;
  const part = value as Record<string, unknown>;
  if (Array.isArray(part.refs) && Array.isArray(part.evidence)) return withoutForkText(value as Finding);
  const named = typeof part.message === "string" && part.code !== "other_target" && NAMES_PULL.exec(part.message);
  if (named) return { ...part, message: `${part.code}, about ${named[0]}` };
  const refused = typeof part.detail === "string" && Array.isArray(part.findings) && NAMES_PULL.exec(part.detail);
  if (refused) return { ...part, detail: `${part.code}, about ${refused[0]}` };
  const rest = Array.isArray(part.warnings) && part.coverage ? withoutForkPaths(value as Account) : value;
  if (![part.ref, part.topic_ref, part.conflicting_ref].some(isPull)) return rest;
  const blank = { files: [], conflicted_files: [], output_tail: "" };
  return { ...rest, ...Object.fromEntries(Object.entries(blank).filter(([key]) => key in part)) };
}
