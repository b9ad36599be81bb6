import { createHash } from "node:crypto";
import type { Evidence } from "../../../model/finding.js";
import { usualSeverity } from "../../../model/rules.js";
import { VERSION } from "../../../model/version.js";
import { sentence } from "./markdown.js";
import { adviceOf, type CiEntry, type CiLevel, type CiReport, lastLineOf } from "./report.js";

/** Code scanning shows no more of one run. */
const RESULTS = 5000;
const NOTIFICATIONS = 1000;
const LEVELS = { error: "error", warning: "warning", notice: "note" };
const USUAL_LEVELS = { high: "error", medium: "warning", low: "note" };

/** Brackets would make a link and braces a placeholder, and code scanning renders the rest as Markdown. */
function plain(text: string): string {
  return sentence(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");
}

function artifactOf(path: string) {
  // `encodeURIComponent` throws on a lone surrogate.
  const uri = Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");
  return { artifactLocation: { uri, uriBaseId: "%SRCROOT%" } };
}

function locationOf(place: Evidence) {
  const region = place.line > 0 ? { startLine: place.line, endLine: lastLineOf(place) } : { startLine: 1 };
  return { physicalLocation: { ...artifactOf(place.path), region } };
}

function ruleOf(id: string) {
  const title = id.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
  return {
    id,
    name: id.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase()),
    shortDescription: { text: title },
    fullDescription: { text: `${title}, found by comparing work that is to land on one branch.` },
    help: { text: `Each result says what to do. The rules setting changes the severity of ${id}, or turns it off.` },
    defaultConfiguration: { level: USUAL_LEVELS[usualSeverity(id) ?? "medium"] },
  };
}

/** Line numbers and commits are left out, so that an alert outlives a push that only moves its lines. */
function fingerprinter() {
  const seen = new Map<string, number>();
  return ({ finding }: CiEntry, { path, text }: Evidence) => {
    const identity = JSON.stringify([finding.rule, finding.symbol, [...finding.refs].sort(), path, text.trim()]);
    const hash = createHash("sha256").update(identity).digest("hex").slice(0, 16);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return { primaryLocationLineHash: `${hash}:${seen.get(hash)}` };
  };
}

function resultOf({ finding, level, places }: CiEntry, place: Evidence) {
  const related = finding.evidence.filter((evidence) => evidence.path && !places.includes(evidence));
  // Code scanning shows only the related locations that the message links to.
  const links = related.map((_, index) => `[${index + 1}](${index + 1})`);
  const sentences = [finding.description, ...adviceOf(finding).map(({ text }) => text)].map(plain);
  return {
    ruleId: finding.rule,
    level: LEVELS[level],
    message: { text: [...sentences, ...(links.length > 0 ? [`Related lines: ${links.join(", ")}`] : [])].join("\n") },
    locations: [locationOf(place)],
    relatedLocations: related.map((evidence, index) => ({
      id: index + 1,
      ...locationOf(evidence),
      message: { text: plain(`As it is in ${evidence.ref}`) },
    })),
    properties: { severity: finding.severity, refs: finding.refs },
  };
}

function notification(level: CiLevel, id: string, text: string, files: string[] = []) {
  const locations = files.map((path) => ({ physicalLocation: artifactOf(path) }));
  return {
    descriptor: { id },
    level: LEVELS[level],
    message: { text: plain(text) },
    ...(files.length > 0 && { locations }),
  };
}

function notificationsOf({ outcome, headline, coverage, entries, warnings, gaps }: CiReport, leftOut: number) {
  return [
    notification(outcome === "unknown" ? "error" : "notice", "outcome", headline),
    notification("notice", "coverage", `coverage: ${coverage}`),
    ...(leftOut > 0 ? [notification("warning", "too_many_results", `results left out: ${leftOut}`)] : []),
    // Code scanning refuses a result with no location.
    ...entries
      .filter(({ places }) => places.length === 0)
      .map(({ finding, level }) => notification(level, finding.rule, finding.description)),
    ...warnings.map(({ code, message }) => notification("warning", code, message)),
    ...gaps.map(({ level, ref, files, code }) =>
      notification("warning", code, `not inspected at the ${level} level: ${ref || "part of the work"}`, [
        ...new Set(files),
      ]),
    ),
  ].slice(0, NOTIFICATIONS);
}

export function sarifOf(report: CiReport) {
  const placed = report.entries.flatMap((entry) => entry.places.map((place) => ({ entry, place })));
  const shown = placed.slice(0, RESULTS);
  const rules = [...new Set(shown.map(({ entry }) => entry.finding.rule))];
  const fingerprintsOf = fingerprinter();
  const run = {
    tool: { driver: { name: "Deconflict", semanticVersion: VERSION, rules: rules.map(ruleOf) } },
    invocations: [
      {
        executionSuccessful: report.outcome !== "unknown",
        toolExecutionNotifications: notificationsOf(report, placed.length - shown.length),
      },
    ],
    results: shown.map(({ entry, place }) => ({
      ...resultOf(entry, place),
      ruleIndex: rules.indexOf(entry.finding.rule),
      partialFingerprints: fingerprintsOf(entry, place),
    })),
    properties: { outcome: report.outcome },
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}
