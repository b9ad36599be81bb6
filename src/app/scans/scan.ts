import { isDeepStrictEqual } from "node:util";
import { zip } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { ScanInquiry } from "../../judge/completions/coordination.js";
import { examine, oncePerCause } from "../../judge/completions/examine.js";
import { undeclaredChange } from "../../judge/findings/edits.js";
import type { Inspection } from "../../judge/inspection.js";
import type { Completion, CompletionRecord } from "../../model/completion.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding } from "../../model/finding.js";
import type { Store } from "../../store/store.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import {
  completedAround,
  declaredBeyond,
  distinctRecords,
  measuredCompletions,
  UNREACHED,
} from "../../work/completions.js";
import { branchesOfActiveTasks, otherThan } from "../../work/in-flight.js";
import { landedAmong, measuredFromFork } from "../../work/landing.js";
import { completedAncestors } from "../../work/place.js";
import type { AnyWork } from "../../work/work.js";
import { hasCommit, pathsOf, sideOf, taskRef } from "../../work/work.js";

const RECENT_MS = 86_400_000;
/** After this long, a commit that is missing or unreachable is no longer looked for. */
const GIVE_UP_MS = 30 * 86_400_000;

export type StoredScanInquiry = ScanInquiry & { store: Store };

/** What a scan saw, before it is stored. */
export interface ScanReport {
  sightings: Sighting[];
  /** Findings about one piece of work alone. */
  notes: Finding[];
  /** Its commit cannot be used yet. */
  awaiting: boolean;
}

export async function scanCompletion(inquiry: StoredScanInquiry, scanId: string): Promise<ScanReport> {
  const { store, inspection, git, policy } = inquiry;
  settleStarts(inquiry, store.scans.get(scanId) as CompletionRecord);
  const record = store.scans.get(scanId) as CompletionRecord;
  const { signal, warnings } = record.completion;
  inspection.note(warnings);

  const records = [record, ...neighboursOf(inquiry, record).filter(({ completion }) => completion.scanned)];
  const all = await measuredCompletions(inquiry, records);
  retire(store, records, all, { dropped: false });
  const work = all[0] as AnyWork;
  if (work.gone) {
    inspection.warn("work_gone", `the work of task ${signal.wp_id} was not compared, since ${work.gone}`, work.name);
    inspection.markPartial();
    return { sightings: [], notes: [], awaiting: work.gone === UNREACHED };
  }
  const completed = all.filter(({ gone }) => !gone);
  const active = work.commit ? await activeWork(inquiry, completed) : [];
  const sightings = oncePerCause(inquiry, await examine(inquiry, work, [...completed, ...active]));
  warnOfUnseen(inspection, work);
  const awaiting = git !== undefined && signal.commit_hash !== undefined && !work.commit;
  return { sightings, notes: policy.apply(undeclared(work, record.completion)), awaiting };
}

/** Examines every pair among the work in flight and the completions of the last day, each once. */
export async function audit(inquiry: StoredScanInquiry, now: Date): Promise<ScanReport> {
  const { store, repo, inspection } = inquiry;
  const recent = store.scans.receivedSince(repo.name, new Date(now.getTime() - RECENT_MS).toISOString());
  const records = distinctRecords(store.scans.live(repo.name), recent).filter(({ completion }) => completion.scanned);
  const all = await measuredCompletions(inquiry, records);
  retire(store, records, all, { dropped: false });
  const completed = all.filter(({ gone }) => !gone);
  const works = [...completed, ...(await activeWork(inquiry, completed))];
  const sightings: Sighting[] = [];
  for (const [index, work] of works.entries()) sightings.push(...(await examine(inquiry, work, works.slice(0, index))));
  for (const work of completed) warnOfUnseen(inspection, work);
  if (inquiry.git) inspection.ran();
  return { sightings: oncePerCause(inquiry, sightings), notes: [], awaiting: false };
}

/** Notes what has landed or will never land, so that it stays so and costs later checks nothing. `dropped` needs tasks that are still current. */
export function retire(
  store: Store,
  records: CompletionRecord[],
  works: AnyWork[],
  { dropped }: { dropped: boolean },
): void {
  const retired = zip(records, works).filter(([{ live, completion, received_at }, { commit, landed, gone }]) => {
    const isMissing = gone ? gone === UNREACHED : !commit;
    const isOver = landed || (isMissing ? Date.now() - Date.parse(received_at) > GIVE_UP_MS : dropped && gone);
    return live && completion.scanned && isOver;
  });
  if (retired.length === 0) return;
  store.transaction(() => {
    for (const [{ scan_id }, { landed = false }] of retired) store.scans.update(scan_id, { live: false }, { landed });
  });
}

/** The other completions that may be in flight, or lie in this one's window. */
function neighboursOf(inquiry: ScanInquiry, record: CompletionRecord): CompletionRecord[] {
  const around = completedAround(inquiry, record.completion.signal, inquiry.windowMs);
  return distinctRecords(inquiry.completions.live(record.repo), around).filter(
    ({ scan_id }) => scan_id !== record.scan_id,
  );
}

/** Works out where this completion's change starts, and queues again each earlier scan whose start it moves. */
function settleStarts(inquiry: StoredScanInquiry, record: CompletionRecord): void {
  const { scans } = inquiry.store;
  const sha = record.completion.place?.sha;
  if (!sha) return;
  const descendants = neighboursOf(inquiry, record).filter(({ completion }) => completion.place?.commits.includes(sha));
  for (const other of [record, ...descendants]) {
    const { place, scanned } = other.completion;
    const after = completedAncestors(scans, other);
    if (!place || isDeepStrictEqual(after, place.after)) continue;
    const again = other !== record && scanned ? { status: "queued" as const, due_at: Date.now() } : {};
    scans.update(other.scan_id, again, { place: { ...place, after } });
  }
}

/** The unlanded branches of active tasks, but for those that stand at one of the `known` commits. */
async function activeWork(inquiry: ScanInquiry, known: AnyWork[]): Promise<AnyWork[]> {
  const { git, inspection } = inquiry;
  if (!git) return [];
  const commits = new Set(known.map(({ commit }) => commit?.sha));
  const branches = otherThan(await branchesOfActiveTasks(inquiry, git.view), git.base);
  inspection.admit(branches);
  for (const work of branches) if (work.error) inspection.skip(work, work.error);
  const works = branches.filter(hasCommit).filter(({ commit }) => !commits.has(commit.sha));
  const landed = await landedAmong(git, works);
  return measuredFromFork(
    git,
    works.filter((work) => !landed.has(work)),
  );
}

function undeclared(work: AnyWork, { claim, signal }: Completion): Finding[] {
  const declarations = [claim, signal.files].filter((files) => files.length > 0).map(claimMatcher);
  const outside = pathsOf(work).filter((path) => declarations.some((covers) => !covers(path)));
  return outside.length > 0 ? [undeclaredChange(sideOf(work, work.name), outside.sort())] : [];
}

/** Says what of a completion git could not show. */
function warnOfUnseen(inspection: Inspection, work: AnyWork): void {
  const { signal, commit, unseen = [], taskId, name } = work;
  const warn = (code: string, message: string) => {
    inspection.warn(code, message, name || taskRef(taskId ?? ""), unseen);
    inspection.markPartial();
  };
  if (!signal?.commit_hash) {
    warn("lines_not_compared", `task ${taskId} gave no commit_hash, so its lines could not be compared`);
  } else if (!commit) {
    const message = `the commit ${signal.commit_hash} of task ${taskId} cannot be read, so its lines could not be compared; the scan runs again when it arrives`;
    warn("commit_unreadable", message);
  } else if (unseen.length > 0) {
    const message = `the commit of task ${taskId} is on the base branch and does not itself change ${someOf(unseen)}; send base_commit to say where the work began`;
    warn("base_commit_needed", message);
  } else {
    const idle = declaredBeyond(signal.files, pathsOf(work));
    if (idle.length > 0)
      inspection.warn("declared_unchanged", `task ${taskId} declares ${someOf(idle)}, which it did not change`);
  }
}
