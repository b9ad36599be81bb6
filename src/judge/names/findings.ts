import { groupBy } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { Break, FileGap, Quote, TreeChange } from "../../code/analysis/change.js";
import { maskStrings } from "../../code/secrets.js";
import type { Objects } from "../../git/objects.js";
import { splitLines } from "../../git/regions.js";
import { type Evidence, type Finding, higherOf, type Warning } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { type Party, taskIdsOf } from "../party.js";

/** One finding for each rule and symbol, with the most severe first. */
export async function findingsOf(
  objects: Objects,
  breaks: Break[],
  first: TreeChange,
  parties: [Party, Party],
): Promise<Finding[]> {
  if (breaks.length === 0) return [];
  const partyOf = ({ side }: Quote) => parties[side.id === first.id ? 0 : 1];
  const ranked = breaks.toSorted((a, b) =>
    a.severity === b.severity ? 0 : higherOf(a.severity, b.severity) === a.severity ? -1 : 1,
  );
  const groups = [...groupBy(ranked, ({ rule, symbol }) => `${rule} ${symbol}`).values()]
    .slice(0, LIMITS.logicalFindings)
    .map((group) => group.filter(({ severity }) => severity === group[0]?.severity));
  const shown = (group: Break[]) => group.slice(0, LIMITS.evidencePerFinding / 2).flatMap(({ quotes }) => quotes);
  const nameOf = (quote: Quote) => `${partyOf(quote).commit.sha}:${quote.path}`;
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
    const { name, commit } = partyOf(quote);
    const line = quote.line && lineNear(files.get(nameOf(quote)) ?? [], quote);
    return {
      ref: name,
      sha: commit.sha,
      path: quote.path,
      line,
      text: maskStrings(quote.text.slice(0, LIMITS.evidenceChars)),
    };
  };
  return groups.map((group) => {
    const { rule, severity, symbol, quotes, describe, recommendation } = group[0] as Break;
    const words = { here: partyOf(quotes[0]).name, there: partyOf(quotes[1]).name, line: evidenceOf(quotes[0]).line };
    const places = new Set(group.map(({ quotes: [{ path, line }] }) => `${path}:${line}`)).size;
    return {
      type: "logical",
      rule,
      severity,
      description: describe(words) + (places > 1 ? ` (and ${places - 1} more ${places > 2 ? "places" : "place"})` : ""),
      files: [...new Set(group.flatMap((each) => each.quotes.map(({ path }) => path)))].sort(),
      refs: parties.map(({ name }) => name),
      task_ids: taskIdsOf(...parties),
      symbol,
      evidence: [
        ...new Map(
          shown(group)
            .map(evidenceOf)
            .map((each) => [JSON.stringify(each), each]),
        ).values(),
      ],
      recommendation,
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

const CAUSES: Record<FileGap["cause"], [code: string, why: string]> = {
  too_large: ["file_too_large", `over the limit of ${LIMITS.analysedFileBytes} bytes`],
  unparsable: ["parse_error", "a parse with errors, so only part was analysed"],
  unsupported: ["unsupported_language", "no rules for the language"],
  too_many: ["too_many_files", `past the limit of ${LIMITS.analysedFiles} source files in one change`],
};

export function gapWarnings(gaps: FileGap[]): Warning[] {
  return [...groupBy(gaps, ({ cause }) => cause)].map(([cause, group]) => {
    const [code, why] = CAUSES[cause as FileGap["cause"]];
    return {
      code,
      message: `not analysed for logical conflicts (${why}): ${someOf([...new Set(group.map(({ path }) => path))], 100)}`,
    };
  });
}
