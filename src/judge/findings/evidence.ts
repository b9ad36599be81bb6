import { sha256 } from "../../base/canonical.js";
import { maskSecrets } from "../../code/secrets.js";
import type { Excerpt } from "../../git/index.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Work } from "../../work/work.js";

export function quote(work: Work, { path, line, lines }: Excerpt): Evidence {
  // Far more is masked than is shown, so that no secret is cut before it is recognised.
  const shown = maskSecrets(
    lines
      .slice(0, LIMITS.evidenceLines)
      .join("\n")
      .slice(0, 16 * LIMITS.evidenceChars),
    path,
  );
  const cut = lines.length > LIMITS.evidenceLines || shown.length > LIMITS.evidenceChars;
  const text =
    lines.length === 0
      ? "(removed the lines here)"
      : shown.slice(0, LIMITS.evidenceChars) + (cut ? cutMark(lines) : "");
  return { ref: work.name, sha: work.commit.sha, path, line, text };
}

/** Names the whole text by its digest, so that a change beyond the cut still changes the quotation. */
function cutMark(lines: string[]): string {
  return `\n(cut; digest ${sha256(lines.join("\n")).slice(0, 8)}) …`;
}

/** Evidence about a file as a whole. */
export function remark(work: Work, path: string, text: string): Evidence {
  return { ref: work.name, sha: work.commit.sha, path, line: 0, text: `(${text})` };
}

/** Takes pairs of evidence from each file in turn, so that the limit costs no file its first pair while another has two. */
export function withinLimit(byFile: Evidence[][][]): Evidence[] {
  const ranked = byFile.flatMap((pairs, file) => pairs.map((pair, rank) => ({ pair, file, rank })));
  const kept = ranked.sort((a, b) => a.rank - b.rank).slice(0, LIMITS.evidencePerFinding / 2);
  return kept.sort((a, b) => a.file - b.file || a.rank - b.rank).flatMap(({ pair }) => pair);
}
