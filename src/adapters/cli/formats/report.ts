import { uniqueBy } from "../../../base/collections.js";
import type { Outcome } from "../../../model/check.js";
import type { CoverageGap } from "../../../model/coverage.js";
import { coverageOfAnswer } from "../../../model/coverage-text.js";
import type { Evidence, Finding, Warning } from "../../../model/finding.js";
import { headlineOf, type LocalAnswer } from "../verdict-text.js";

export const CI_LEVELS = ["error", "warning", "notice"] as const;
export type CiLevel = (typeof CI_LEVELS)[number];

export interface CiEntry {
  finding: Finding;
  level: CiLevel;
  /** The candidate's own lines, else the finding's files. */
  places: Evidence[];
}

/** Any answer, as the formats for CI need it. */
export interface CiReport {
  outcome: Outcome;
  /** Starts with the outcome. */
  headline: string;
  coverage: string;
  /** The gravest first. */
  entries: CiEntry[];
  warnings: Warning[];
  gaps: CoverageGap[];
}

interface Sided {
  finding: Finding;
  isOwn(evidence: Evidence): boolean;
}

function ownedBy(findings: Finding[], ref?: string, sha?: string): Sided[] {
  return findings.map((finding) => {
    // Of several candidates, the one that should act.
    const side = ref ?? finding.actions?.[0]?.ref ?? finding.refs.at(-1);
    return { finding, isOwn: (evidence) => evidence.ref === side || (!!sha && evidence.sha === sha) };
  });
}

function findingsOf(answer: LocalAnswer): Sided[] {
  const ofEach = (parts: { ref?: string; findings: Finding[] }[]) =>
    parts.flatMap(({ findings, ref }) => ownedBy(findings, ref));
  switch (answer.kind) {
    case "gate":
      return ownedBy(answer.verdict.findings, answer.topic, answer.verdict.topic_sha);
    case "predispatch":
      return ownedBy(answer.verdict.findings, answer.verdict.topic_ref);
    case "matrix":
      return ofEach([...answer.verdict.base_conflicts, ...answer.verdict.pairs]);
    case "search":
      return ofEach([...answer.verdict.broken_alone, ...answer.verdict.culprits]);
  }
}

function placesOf({ finding, isOwn }: Sided): Evidence[] {
  const own = finding.evidence.filter((evidence) => evidence.path && isOwn(evidence));
  if (own.length > 0) return uniqueBy(own, ({ path, line }) => `${line}:${path}`);
  return finding.files.slice(0, 1).map((path) => ({ ref: "", sha: "", path, line: 0, text: "" }));
}

function levelOf({ severity }: Finding, outcome: Outcome): CiLevel {
  if (severity === "low") return "notice";
  return severity === "high" && outcome === "conflict" ? "error" : "warning";
}

function warningsOf({ kind, verdict }: LocalAnswer): Warning[] {
  const { outcome, error, error_code, warnings } = verdict;
  const all = [
    ...(error ? [{ code: error_code, message: error }] : []),
    ...warnings,
    ...(kind === "search" ? verdict.unverified : []).map(({ ref, code, message }) => ({
      code,
      message: `${ref} was not verified: ${message}`,
    })),
    ...(kind === "matrix" && verdict.pairs_truncated
      ? [{ code: "pairs_truncated", message: "more pairs have findings than are listed" }]
      : []),
  ];
  // The headline of an `unknown` answer is its error.
  return uniqueBy(all, ({ message }) => message).filter(({ message }) => outcome !== "unknown" || message !== error);
}

export function gravestFirst(entries: CiEntry[]): CiEntry[] {
  return CI_LEVELS.flatMap((level) => entries.filter((entry) => entry.level === level));
}

export function reportOf(answer: LocalAnswer): CiReport {
  const { outcome, coverage } = answer.verdict;
  const found = findingsOf(answer);
  return {
    outcome,
    headline: headlineOf(answer).text,
    coverage: coverageOfAnswer(answer.verdict),
    entries: gravestFirst(
      found.map((sided) => ({
        finding: sided.finding,
        level: levelOf(sided.finding, outcome),
        places: placesOf(sided),
      })),
    ),
    warnings: warningsOf(answer),
    gaps: coverage.gaps,
  };
}

export function lastLineOf({ line, text }: Evidence): number {
  return line + text.trimEnd().split("\n").length - 1;
}

/** What to do, as sentences with their commands. */
export function adviceOf({ actions = [], recommendation }: Finding): { text: string; command?: string }[] {
  if (actions.length === 0) return recommendation ? [{ text: `Next: ${recommendation}` }] : [];
  return actions.map(({ ref, text, command }) => ({ text: `Next${ref && `, on ${ref}`}: ${text}`, command }));
}
