import { randomUUID } from "node:crypto";
import { groupBy } from "../../base/collections.js";
import type { Break, FileGap, Quote, RuleReport } from "../../code/analysis/change.js";
import { maskStrings } from "../../code/secrets.js";
import type { Objects } from "../../git/index.js";
import { splitLines } from "../../git/index.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { higherOf } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Work } from "../../work/work.js";
import { taskIdsOf } from "../../work/work.js";
import type { Meeting } from "./trees.js";

export type WorkSides = [Work, Work];

export interface Analysis {
  findings: Finding[];
  /** Each with the side that changed the file. */
  gaps: (FileGap & { ref: string })[];
}

export const NOTHING_FOUND: Analysis = { findings: [], gaps: [] };

/** What an analysis calls its two sides until it is given their names. No file can hold these by chance. */
const UNNAMED = [randomUUID(), randomUUID()] as const;
const ANY_UNNAMED = new RegExp(UNNAMED.join("|"), "g");

export function withNames(analysis: Analysis, sides: WorkSides): Analysis {
  if (analysis === NOTHING_FOUND) return analysis;
  const sideOf = (mark: string) => sides[mark === UNNAMED[0] ? 0 : 1];
  const named = (text: string) => text.replace(ANY_UNNAMED, (mark) => sideOf(mark).name);
  return {
    findings: analysis.findings.map((finding) => ({
      ...finding,
      description: named(finding.description),
      actions: finding.actions?.map((action) => ({ ...action, ref: named(action.ref), text: named(action.text) })),
      refs: sides.map(({ name }) => name),
      task_ids: taskIdsOf(...sides),
      evidence: finding.evidence.map((evidence) => ({
        ...evidence,
        ref: named(evidence.ref),
        sha: sideOf(evidence.ref).commit.sha,
      })),
    })),
    gaps: analysis.gaps.map((gap) => ({ ...gap, ref: named(gap.ref) })),
  };
}

/** `shas` are the commits of the two sides, whose lines the evidence numbers. */
export async function analysisOf(
  objects: Objects,
  { breaks, gaps }: RuleReport,
  { first, second }: Meeting,
  shas: [string, string],
): Promise<Analysis> {
  if (breaks.length + gaps.length === 0) return NOTHING_FOUND;
  const [ours, theirs] = [first, second].map(({ paths }) => new Set(gaps.length > 0 ? paths : []));
  const refsOf = (path: string) => (!ours?.has(path) ? [UNNAMED[1]] : theirs?.has(path) ? UNNAMED : [UNNAMED[0]]);
  const sideOfQuote = ({ side }: Quote) => {
    const index = side.id === first.id ? 0 : 1;
    return { ref: UNNAMED[index], sha: shas[index] };
  };
  return {
    findings: breaks.length > 0 ? await findingsOf(objects, breaks, sideOfQuote) : [],
    gaps: gaps.flatMap((gap) => refsOf(gap.path).map((ref) => ({ ...gap, ref }))),
  };
}

/** One finding for each rule and symbol, with the most severe first. */
async function findingsOf(
  objects: Objects,
  breaks: Break[],
  sideOfQuote: (quote: Quote) => Pick<Evidence, "ref" | "sha">,
): Promise<Finding[]> {
  const ranked = breaks.toSorted((a, b) =>
    a.severity === b.severity ? 0 : higherOf(a.severity, b.severity) === a.severity ? -1 : 1,
  );
  const groups = [...groupBy(ranked, ({ rule, symbol }) => `${rule} ${symbol}`).values()]
    .slice(0, LIMITS.logicalFindings)
    .map((group) => group.filter(({ severity }) => severity === group[0]?.severity));
  const shown = (group: Break[]) => group.slice(0, LIMITS.evidencePerFinding / 2).flatMap(({ quotes }) => quotes);
  const nameOf = (quote: Quote) => `${sideOfQuote(quote).sha}:${quote.path}`;
  const names = [
    ...new Set(
      groups
        .flatMap(shown)
        .filter(({ line }) => line > 0)
        .map(nameOf),
    ),
  ];
  const blobs = await objects.blobs(names, LIMITS.analysedFileBytes);
  const files = new Map(names.map((name, index) => [name, blobs[index] ? splitLines(blobs[index]) : []]));

  const evidenceOf = (quote: Quote): Evidence => {
    const line = quote.line && lineNear(files.get(nameOf(quote)) ?? [], quote);
    return {
      ...sideOfQuote(quote),
      path: quote.path,
      line,
      text: maskStrings(quote.text).slice(0, LIMITS.evidenceChars),
    };
  };
  return groups.map((group) => {
    const { rule, severity, symbol, quotes, describe, recommendation, advise } = group[0] as Break;
    const words = {
      here: sideOfQuote(quotes[0]).ref,
      there: sideOfQuote(quotes[1]).ref,
      line: evidenceOf(quotes[0]).line,
    };
    const places = new Set(group.map(({ quotes: [{ path, line }] }) => `${path}:${line}`)).size;
    return {
      type: "logical",
      rule,
      severity,
      description: describe(words) + (places > 1 ? ` (and ${places - 1} more ${places > 2 ? "places" : "place"})` : ""),
      files: [...new Set(group.flatMap((each) => each.quotes.map(({ path }) => path)))].sort(),
      refs: [],
      task_ids: [],
      symbol,
      evidence: [
        ...new Map(
          shown(group)
            .map(evidenceOf)
            .map((each) => [JSON.stringify(each), each]),
        ).values(),
      ],
      recommendation,
      actions: advise(words).map((advice, index) => ({
        ref: index === 0 ? words.here : words.there,
        ...(typeof advice === "string" ? { text: advice } : advice),
      })),
    };
  });
}

/** The analysis reads each side as landed, and evidence numbers lines as in the side's own commit. */
function lineNear(lines: string[], { line, text }: Quote): number {
  for (let distance = 0; distance <= Math.max(line, lines.length); distance++) {
    for (const at of [line - distance, line + distance]) if (lines[at - 1] === text) return at;
  }
  return line;
}

/** One finding for each rule and symbol: the most severe, and among equals the first. */
export function onceEach(findings: Finding[]): Finding[] {
  return [...groupBy(findings, ({ rule, symbol }) => `${rule} ${symbol}`).values()].map((group) =>
    group.reduce((kept, next) => (higherOf(next.severity, kept.severity) === kept.severity ? kept : next)),
  );
}
