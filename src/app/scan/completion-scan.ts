import { isDeepStrictEqual } from "node:util";
import { someOf } from "../../base/wording.js";
import { undeclaredChange } from "../../judge/edit-findings.js";
import type { Completion } from "../../model/completion.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding } from "../../model/finding.js";
import type { CompletionRecord } from "../../store/scans.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { examine } from "./examine.js";
import { completedAncestors } from "./place.js";
import { type Standing, standingsOf, UNREACHED } from "./standing.js";
import { activeWork, declaredBeyond, inWindowOf, worksOf } from "./survey.js";
import { pathsOf, type ScanContext, sideOf, type Work } from "./work.js";

/** What a scan saw, before it is stored. */
export interface ScanReport {
  sightings: Sighting[];
  /** Findings about one piece of work alone. */
  notes: Finding[];
  /** Part of the work could not be inspected. */
  partial: boolean;
  /** Its commit cannot be used yet. */
  awaiting: boolean;
}

export async function scanCompletion(context: ScanContext, scanId: string): Promise<ScanReport> {
  const { store, inspection, git } = context;
  settleStarts(context, store.scans.get(scanId) as CompletionRecord);
  const record = store.scans.get(scanId) as CompletionRecord;
  const { signal, warnings } = record.completion;
  inspection.warnings.push(...warnings);

  const earlier = neighboursOf(context, record).filter(({ completion }) => completion.scanned);
  const [own, ...standings] = (await standingsOf(context, [record, ...earlier])) as [Standing, ...Standing[]];
  if (own.gone) {
    inspection.warn("work_gone", `the work of task ${signal.wp_id} was not compared, since ${own.gone}`);
    return { sightings: [], notes: [], partial: true, awaiting: own.gone === UNREACHED };
  }
  const works = await worksOf(context, [own, ...standings.filter(({ gone }) => !gone)]);
  const work = works[0] as Work;
  const active = git && work.edit ? await activeWork(context, git, works) : [];
  return {
    sightings: await examine(context, work, [...works, ...active]),
    notes: context.repo.weigh(undeclared(work, record.completion)),
    partial: warnOfGaps(context, work),
    awaiting: git !== undefined && signal.commit_hash !== undefined && !work.edit,
  };
}

/** The other completions that may be in flight, or lie in this one's window. */
function neighboursOf(context: ScanContext, record: CompletionRecord): CompletionRecord[] {
  const found = [...context.store.scans.live(record.repo), ...inWindowOf(context, record.completion.signal)];
  const byId = new Map(found.map((other) => [other.scan_id, other]));
  byId.delete(record.scan_id);
  return [...byId.values()];
}

/** Works out where this completion's change starts, and queues again each earlier scan whose start it moves. */
function settleStarts(context: ScanContext, record: CompletionRecord): void {
  const { scans } = context.store;
  const sha = record.completion.place?.sha;
  if (!sha) return;
  const descendants = neighboursOf(context, record).filter(({ completion }) => completion.place?.commits.includes(sha));
  for (const other of [record, ...descendants]) {
    const { place, scanned } = other.completion;
    const after = completedAncestors(scans, other);
    if (!place || isDeepStrictEqual(after, place.after)) continue;
    const again = other !== record && scanned ? { status: "queued" as const, due_at: Date.now() } : {};
    scans.update(other.scan_id, again, { place: { ...place, after } });
  }
}

function undeclared(work: Work, { claim, signal }: Completion): Finding[] {
  const declarations = [claim, signal.files].filter((files) => files.length > 0).map(claimMatcher);
  const outside = pathsOf(work).filter((path) => declarations.some((covers) => !covers(path)));
  return outside.length > 0 ? [undeclaredChange(sideOf(work), outside.sort())] : [];
}

/** Returns whether some of the work could not be inspected. */
export function warnOfGaps({ inspection }: ScanContext, work: Work): boolean {
  const { signal, edit, unseen, taskId } = work;
  if (!signal) return false;
  if (!signal.commit_hash) {
    inspection.warn("lines_not_compared", `task ${taskId} gave no commit_hash, so its lines could not be compared`);
  } else if (!edit) {
    const message = `the commit ${signal.commit_hash} of task ${taskId} cannot be read, so its lines could not be compared; the scan runs again when it arrives`;
    inspection.warn("commit_unreadable", message);
  } else if (unseen.length > 0) {
    const message = `the commit of task ${taskId} is on the base branch and does not itself change ${someOf(unseen)}; send base_commit to say where the work began`;
    inspection.warn("base_commit_needed", message);
  } else {
    const idle = declaredBeyond(signal.files, pathsOf(work));
    if (idle.length > 0)
      inspection.warn("declared_unchanged", `task ${taskId} declares ${someOf(idle)}, which it did not change`);
    return false;
  }
  return true;
}
