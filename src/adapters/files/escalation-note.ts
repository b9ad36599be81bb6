import { stringify } from "yaml";
import { code, fenced, link, prose } from "../../base/markdown.js";
import type { Evidence } from "../../model/finding.js";
import type { Report, ReportedBlock, ReportedSide } from "./escalation-report.js";

/** Longer lists are cut. The JSON report has them whole. */
const LISTED = 200;

const timeOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
const tasks = (count: number): string => `${count} ${count === 1 ? "task" : "tasks"}`;
const titled = (id: string, title: string | undefined): string => code(id) + (title ? ` (${prose(title)})` : "");

function bullets<T>(items: T[], line: (item: T) => string): string {
  const rest = items.length > LISTED ? [`and ${items.length - LISTED} more, listed in the JSON report`] : [];
  return [...items.slice(0, LISTED).map(line), ...rest].map((text) => `- ${text}`).join("\n");
}

function frontMatter({ conflict_id, priority, status, reporter, escalated_at }: Report): string {
  const fields = { type: "conflict", conflict_id, priority, status, reporter, created: escalated_at };
  return `---\n${stringify(fields, { lineWidth: 0, blockQuote: false })}---`;
}

function ending({ resolution, resolved_by, resolved_at, resolution_note }: Report): string {
  if (!resolution) return "**This conflict has ended, and its blocks are lifted.** Nothing is left to decide.";
  const how = `as ${code(resolution)} by ${code(resolved_by ?? "")}${resolved_at ? ` at ${timeOf(resolved_at)}` : ""}`;
  const note = resolution_note ? ` Their note: ${prose(resolution_note)}` : "";
  return `**This conflict has ended, and its blocks are lifted.** It was resolved ${how}.${note}`;
}

function opening(report: Report): string[] {
  const between = report.sides.map((side) => code(side.task_id ?? side.ref)).join(" and ");
  const subject = `conflict between ${between} in ${code(report.repo)}`;
  if (report.status !== "open") return [`# Ended: ${subject}`, ending(report)];
  const count = report.blocks.length;
  const waiting = count === 0 ? "No task is blocked yet." : `It blocks ${tasks(count)} until you resolve it.`;
  const why = report.absent_reason ? ` The reason: ${prose(report.absent_reason)}.` : "";
  const gone = `**The clash is no longer present.**${why} If that settles it, resolve it as \`fixed\`. Below is what was last seen.`;
  return [
    `# High priority: ${subject}`,
    `**This needs your decision.** ${waiting}`,
    ...(report.still_present ? [] : [gone]),
  ];
}

function analysis(report: Report): string[] {
  const facts = [
    `**Found:** ${prose(report.description)}`,
    `**Conflict:** ${code(report.conflict_id)}, revision ${report.revision}, first seen ${timeOf(report.first_seen)}`,
    `**Rule:** ${code(report.rule)}, severity ${report.severity}`,
    ...(report.pull_requests ?? []).map(
      ({ ref, number, url }) => `**Pull request of ${code(ref)}:** ${link(`#${number}`, url)}`,
    ),
    ...(report.symbol ? [`**Symbol:** ${code(report.symbol)}`] : []),
    ...(report.recommendation ? [`**Usual remedy:** ${prose(report.recommendation)}`] : []),
  ];
  return ["## What happened", bullets(facts, String), "In these files:", bullets(report.files, code)];
}

function sideLine({ task_id, title, agent, ref, commit, completed_at }: ReportedSide): string {
  const parts = [
    task_id === undefined ? `The base branch ${code(ref)}` : `Task ${titled(task_id, title)}`,
    agent && `by ${code(agent)}`,
    task_id !== undefined && ref !== `task:${task_id}` && `on ${code(ref)}`,
    commit ? `at commit ${code(commit)}` : "with no commit known",
    completed_at && `completed ${timeOf(completed_at)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function excerpt({ ref, sha, path, line, text }: Evidence, sides: ReportedSide[]): string[] {
  const onRef = sides.filter((side) => side.ref === ref);
  const side = onRef.length === 1 ? onRef[0] : sides.find(({ commit }) => commit === sha);
  const who = side?.task_id === undefined ? code(ref) : `Task ${code(side.task_id)}`;
  const by = side?.agent ? ` by ${code(side.agent)}` : "";
  const where = `${path ? code(path) : "the verifier's output"}${line > 0 ? `, line ${line}` : ""}${sha ? `, at ${code(sha.slice(0, 12))}` : ""}`;
  return [`${who}${by}: ${where}`, fenced(text)];
}

function evidence({ evidence, sides }: Report): string[] {
  const none = "The lines could not be compared, so there are none to show.";
  return ["## Both sides' lines", ...(evidence.length === 0 ? [none] : evidence.flatMap((one) => excerpt(one, sides)))];
}

function blocked({ blocks }: Report): string[] {
  const line = ({ wp_id, title, via }: ReportedBlock) =>
    `Task ${titled(wp_id, title)}: ${via ? `it depends on ${code(via)}` : "its claim overlaps the files above"}`;
  const none = "None so far. A task that depends on either side, or claims one of these files, will be.";
  return ["## Blocked tasks", blocks.length === 0 ? none : bullets(blocks, line)];
}

function options({ how_to_resolve }: Report): string[] {
  const who = how_to_resolve.some(({ command }) => command.includes("Bearer"))
    ? "Set `DECONFLICT_TOKEN_SECRET` to a reviewer's token, whose name is recorded, and put"
    : "Put your own name in `actor`, and";
  return [
    "## Your options",
    "Deconflict does not judge which side is right. Each of the first three commands ends the conflict and lifts its " +
      `blocks. ${who} your reason in \`note\`. They are refused if the lines above have changed since.`,
    ...how_to_resolve.flatMap(({ option, when, command }) => [
      option === "task" ? "### A task with `resolves`" : `### Resolve as ${code(option)}`,
      when,
      fenced(command, "sh"),
    ]),
  ];
}

/** The inbox note. Text from users appears only through `code`, `prose` and `fenced`, and never starts a block. */
export function renderNote(report: Report): string {
  const sections = [
    frontMatter(report),
    ...opening(report),
    ...analysis(report),
    "## Who changed it",
    bullets(report.sides, sideLine),
    ...evidence(report),
    ...(report.status === "open" ? [...blocked(report), ...options(report)] : []),
  ];
  return `${sections.join("\n\n")}\n`;
}
