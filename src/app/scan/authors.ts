import { splitLines } from "../../git/regions.js";
import type { Clash } from "../../judge/clashes.js";
import { LIMITS } from "../../model/limits.js";
import { standingsOf } from "./standing.js";
import { inWindowOf, worksOf } from "./survey.js";
import { type CommittedWork, type GitContext, isCommitted, type ScanContext } from "./work.js";

const SQUASHES_SEARCHED = 200;

/** The completions that may have landed since a piece of work left the base. */
export async function landedSince(
  context: ScanContext,
  { view, base }: GitContext,
  work: CommittedWork,
): Promise<CommittedWork[]> {
  const { store, repo } = context;
  const commits = await view.engine.graph.commitsSince(work.edit.party.commit.sha, base.commit.sha);
  const merged = store.scans.atCommits(
    repo.name,
    commits.map(({ sha }) => sha),
  );
  // A squash leaves no commit to find it by.
  const squashed = store.scans.landedLater(repo.name, SQUASHES_SEARCHED);
  const nearby = work.signal ? inWindowOf(context, work.signal) : [];
  const records = new Map([...merged, ...squashed, ...nearby].map((record) => [record.scan_id, record]));
  const standings = (await standingsOf(context, [...records.values()])).filter(({ landed }) => landed);
  return (await worksOf(context, standings)).filter(isCommitted).filter(({ taskId }) => taskId !== work.taskId);
}

/** Those of the landed completions that wrote the base's side of a clash. None unless they account for all of it. */
export async function authorsOf(
  { view }: GitContext,
  { file, text }: Clash,
  landed: CommittedWork[],
): Promise<CommittedWork[]> {
  const authors = new Set<CommittedWork>();
  const explained = new Set<unknown>();
  for (const work of landed) {
    const change = work.edit.changes.find(({ path }) => path === file.path);
    if (!change) continue;
    if (text.regions.length === 0 && change.after === (file.ours ?? "")) return [work];
    const blobs = await view.engine.objects.blobs(
      [change.before, change.after].map((blob) => blob || "none"),
      LIMITS.quotedFileBytes,
    );
    const [before, after] = blobs.map((blob) => new Set(blob ? splitLines(blob) : []));
    const wrote = (line: string) => after?.has(line) && !before?.has(line);
    for (const region of text.regions.filter(({ ours }) => ours.lines.some(wrote))) {
      authors.add(work);
      explained.add(region);
    }
  }
  return explained.size === text.regions.length ? [...authors] : [];
}
