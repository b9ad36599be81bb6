import { createHash } from "node:crypto";
import type { Excerpt } from "../git/clash-reader.js";
import type { Evidence } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { Party } from "./party.js";

export function quote(party: Party, { path, line, lines }: Excerpt): Evidence {
  const shown = lines.slice(0, LIMITS.evidenceLines).join("\n");
  const cut = lines.length > LIMITS.evidenceLines || shown.length > LIMITS.evidenceChars;
  const text =
    lines.length === 0
      ? "(removed the lines here)"
      : shown.slice(0, LIMITS.evidenceChars) + (cut ? cutMark(lines) : "");
  return { ref: party.name, sha: party.commit.sha, path, line, text };
}

/** Names the whole text by its digest, so that a change beyond the cut still changes the quotation. */
function cutMark(lines: string[]): string {
  return `\n(cut; digest ${createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 8)}) …`;
}

/** Evidence about a file as a whole. */
export function remark(party: Party, path: string, text: string): Evidence {
  return { ref: party.name, sha: party.commit.sha, path, line: 0, text: `(${text})` };
}

/** Takes pairs of evidence from each file in turn, so that the limit costs no file its first pair while another has two. */
export function withinLimit(byFile: Evidence[][][]): Evidence[] {
  const ranked = byFile.flatMap((pairs, file) => pairs.map((pair, rank) => ({ pair, file, rank })));
  const kept = ranked.sort((a, b) => a.rank - b.rank).slice(0, LIMITS.evidencePerFinding / 2);
  return kept.sort((a, b) => a.file - b.file || a.rank - b.rank).flatMap(({ pair }) => pair);
}
