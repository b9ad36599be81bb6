import type { ReplayedFinding, ReplayedMerge, ReplayReport } from "../../app/replay-report.js";
import { isConflict } from "../../model/finding.js";
import { counted, printable } from "./terminal.js";

const MAX_WARNINGS = 20;

const short = (sha: string) => sha.slice(0, 10);

/** A replay's report for a person. The totals come last, where a terminal leaves them in view. */
export function replayText(report: ReplayReport): string {
  const sections = [...report.merges.map(mergeLines), warningLines(report), ruleLines(report), totalLines(report)];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => printable(line).trimEnd()).join("\n"))
    .join("\n\n");
}

function mergeLines({ sha, date, subject, findings, error }: ReplayedMerge): string[] {
  const lines = [...findings.filter(isConflict).flatMap(findingLines), ...(error ? [`  not checked: ${error}`] : [])];
  return lines.length > 0 ? [`${short(sha)} ${date.slice(0, 10)} ${subject}`, ...lines] : [];
}

function findingLines({ severity, rule, description, evidence, edited_in_merge }: ReplayedFinding): string[] {
  return [
    `  ${severity} ${rule}: ${description}`,
    ...evidence.map(
      ({ sha, path, line, text }) =>
        `    ${short(sha)} ${path}${line ? `:${line}` : ""}  ${text.trim().split("\n")[0]}`,
    ),
    edited_in_merge
      ? "    The recorded merge differs from git's own in these files, so it may have been mended there."
      : "    The recorded merge is git's own in these files.",
  ];
}

function warningLines({ merges }: ReplayReport): string[] {
  const messages = [...new Set(merges.flatMap(({ warnings }) => warnings.map(({ message }) => message)))];
  if (messages.length === 0) return [];
  const rest = messages.length - MAX_WARNINGS;
  return [
    "Files not analysed, and other warnings",
    ...messages.slice(0, MAX_WARNINGS).map((message) => `  ${message}`),
    ...(rest > 0 ? [`  and ${rest} more, which --json lists`] : []),
  ];
}

function ruleLines({ rules }: ReplayReport): string[] {
  const lines = rules.map(
    ({ severity, rule, findings, merges }) =>
      `  ${severity.padEnd(7)}${rule.padEnd(22)}${counted(findings, "finding")} in ${counted(merges, "merge")}`,
  );
  return lines.length > 0 ? ["Findings in clean merges", ...lines] : [];
}

function totalLines(report: ReplayReport): string[] {
  const history = `${report.repo}, ${report.ref} at ${short(report.sha)}`;
  if (report.examined === 0) return [`${history}: no merge of diverged branches. Squashes and rebases leave none.`];
  const row = (label: string, value: string | number) => `  ${label.padEnd(29)}${value}`;
  return [
    history,
    row("diverged merges examined", report.examined),
    row("textual conflicts", report.textual_conflicts),
    row("could not be checked", report.unknown),
    row("clean for git", report.clean),
    row("  flagged, medium or high", report.flagged),
    row("  stopped under block", report.blocked),
    row("alarm rate", report.alarm_rate === null ? "none was clean" : `${(report.alarm_rate * 100).toFixed(1)}%`),
  ];
}
