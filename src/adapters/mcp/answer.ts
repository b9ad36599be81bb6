import { type CoveredAnswer, coverageOfAnswer } from "../../model/coverage-text.js";
import { type Finding, stepsFor, type Warning } from "../../model/finding.js";

/** What a tool found, and what its caller should do about it. */
export interface Answer {
  lines: string[];
  nextStep: string;
  data: object;
}

/** An answer goes into a model's context, so its lists are cut, and say that they are. */
export const SHOWN = 10;

const SEVERITY_ORDER = { high: 0, medium: 1, low: 2 };

export function shortList(items: string[]): string[] {
  return items.length > SHOWN ? [...items.slice(0, SHOWN), `and ${items.length - SHOWN} more`] : items;
}

/** One line, or none for an empty list. */
export function labelled(label: string, items: string[]): string[] {
  return items.length > 0 ? [`${label}: ${shortList(items).join(", ")}`] : [];
}

export function brief(finding: Finding) {
  const { rule, severity, description, files, refs, task_ids, recommendation, actions, uncommitted } = finding;
  const shown = { files: files.slice(0, SHOWN), file_count: files.length };
  return { rule, severity, description, ...shown, refs, task_ids, recommendation, actions, uncommitted };
}

export function headline({ severity, rule, description, uncommitted }: Finding): string {
  return `${severity} ${rule}${uncommitted ? " (uncommitted)" : ""}: ${description}`;
}

/** What the side `own` can do. Where that is not known, what the side that should act can do. */
export function adviceOf(finding: Finding, own?: string): string {
  const { actions = [], recommendation } = finding;
  const side = actions.find(({ ref }) => ref === own)?.ref ?? actions[0]?.ref;
  const steps = stepsFor(finding, side);
  if (steps.length === 0) return recommendation.replace(/\.$/, "");
  return `${side === own || !side ? "" : `(for ${side}) `}${steps.join(". ")}`;
}

/** The gravest findings and the first warnings, as text and as data. */
export function digest(findings: Finding[], warnings: Warning[], own?: string) {
  const sorted = findings.toSorted((a, b) => SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity]);
  return {
    lines: [
      ...shortList(sorted.map((finding) => `- ${headline(finding)}. Advice: ${adviceOf(finding, own)}`)),
      ...shortList(warnings.map(({ message }) => `Warning: ${message}`)),
    ],
    data: {
      findings: sorted.slice(0, SHOWN).map(brief),
      finding_count: findings.length,
      warnings: warnings.slice(0, SHOWN),
      warning_count: warnings.length,
    },
  };
}

/** How far a check or a scan looked, as text and as data. */
export function coverageDigest(answer: CoveredAnswer) {
  const { coverage } = answer;
  const gaps = coverage?.gaps
    .slice(0, SHOWN)
    .map((gap) => ({ ...gap, files: gap.files.slice(0, SHOWN), file_count: gap.files.length }));
  return {
    line: `Coverage: ${coverageOfAnswer(answer)}.`,
    data: coverage && { ...coverage, gaps, gap_count: coverage.gaps.length },
  };
}
