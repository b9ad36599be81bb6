import { appendFileSync, statSync } from "node:fs";
import { stepSummaryPath } from "../../../config.js";
import { messageOf } from "../../../model/errors.js";
import { counted, loggable } from "../terminal.js";
import { markdownOf } from "./markdown.js";
import { adviceOf, type CiEntry, type CiLevel, type CiReport, lastLineOf } from "./report.js";

/** GitHub drops the whole summary of a step that writes more. */
const SUMMARY_BYTES = 1024 * 1024;
/** GitHub shows ten of each level for a step, and the rest only in the log. */
const ANNOTATIONS = 100;
const MESSAGE_CHARS = 4000;

const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);

function command(level: CiLevel, lines: string[], properties: Record<string, string | number> = {}): string {
  const pairs = Object.entries({ title: "Deconflict", ...properties }).map(
    ([key, value]) => `${key}=${escaped(loggable(String(value)), /[%:,]/g)}`,
  );
  const message = lines.map(loggable).join("\n").slice(0, MESSAGE_CHARS);
  return `::${level} ${pairs.join(",")}::${escaped(message, /[%\n]/g)}`;
}

function annotationsOf({ finding, level, places }: CiEntry): string[] {
  const title = `Deconflict: ${finding.rule}`;
  const advice = adviceOf(finding).flatMap(({ text, command }) => (command ? [text, `$ ${command}`] : [text]));
  const lines = [finding.description, ...advice];
  if (places.length === 0) return [command(level, lines, { title })];
  return places.map((place) => {
    const span = place.line > 0 && { line: place.line, endLine: lastLineOf(place) };
    return command(level, lines, { title, file: place.path, ...span });
  });
}

/** The commands that tell of a failure, which changes no verdict. */
function appendSummary(report: CiReport, path: string): string[] {
  try {
    const room = SUMMARY_BYTES - (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    const text = `\n${markdownOf(report, room)}\n`;
    if (Buffer.byteLength(text) > room) throw new Error("it is full");
    appendFileSync(path, text);
    return [];
  } catch (error) {
    return [command("warning", [`cannot write the job summary: ${messageOf(error)}`])];
  }
}

/** Appends to the job summary, and returns the workflow commands. The verdict is first, so that GitHub shows it. */
export function reportToGithub(report: CiReport, summaryPath = stepSummaryPath()): string {
  const { outcome, headline, coverage, entries, warnings, gaps } = report;
  const ofClean = gaps.length > 0 ? "warning" : "notice";
  const annotations = entries.flatMap(annotationsOf);
  const rest = annotations.length - ANNOTATIONS;
  return [
    command(outcome === "clean" ? ofClean : "error", [headline, `coverage: ${coverage}`]),
    ...annotations.slice(0, ANNOTATIONS),
    ...(rest > 0 ? [`and ${counted(rest, "more place")}, which --format json lists`] : []),
    ...warnings.slice(0, ANNOTATIONS).map(({ message }) => command("warning", [message])),
    ...(summaryPath ? appendSummary(report, summaryPath) : []),
  ].join("\n");
}
