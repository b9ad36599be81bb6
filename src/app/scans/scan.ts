import { isDeepStrictEqual } from "node:util";
import { zip } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import { isAgainstBase } from "../../conflicts/identity.js";
import type { ScanInquiry } from "../../judge/completions/coordination.js";
import { examine, oncePerCause } from "../../judge/completions/examine.js";
import { lowerIfCoordinated } from "../../judge/completions/excuses.js";
import { undeclaredChange } from "../../judge/findings/edits.js";
import type { Inspection } from "../../judge/inspection.js";
import { sightWatched, watchInspection } from "../../judge/sightings.js";
import { knownBreaks } from "../../judge/verification/known.js";
import { sightingsOfBreak } from "../../judge/verification/verify.js";
import type { Completion, CompletionRecord } from "../../model/completion.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding } from "../../model/finding.js";
import type { Store } from "../../store/store.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { plainBranch } from "../../tasks/task-set.js";
import {
  completedAround,
  declaredBeyond,
  distinctRecords,
  measuredCompletions,
  UNREACHED,
} from "../../work/completions.js";
import { inFlight } from "../../work/in-flight.js";
import { landedAmong, measuredFromFork } from "../../work/landing.js";
import { hasNothingCommitted } from "../../work/nothing-committed.js";
import { completedAncestors } from "../../work/place.js";
import { otherTarget } from "../../work/targets.js";
import { trackWork } from "../../work/track.js";
import type { TrackedWork } from "../../work/tracked.js";
import type { AnyWork, Work } from "../../work/work.js";
import { committedPart, hasCommit, pathsOf, sideOf, taskRef } from "../../work/work.js";

const RECENT_MS = 86_400_000;
/** After this long, a commit that is missing or unreachable is no longer looked for. */
const GIVE_UP_MS = 30 * 86_400_000;

export type StoredScanInquiry = ScanInquiry & { store: Store };

/** What a scan saw, before it is stored. */
export interface ScanReport {
  sightings: Sighting[];
  /** What rests on uncommitted lines, or on work that no task names. It never blocks. */
  watched?: Sighting[];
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
  const all = await measuredCompletions(inquiry, records, (other) => other !== record);
  retire(store, records, all, { dropped: false });
  const work = all[0] as AnyWork;
  if (work.gone) {
    inspection.warn("work_gone", `the work of task ${signal.wp_id} was not compared, since ${work.gone}`, work.name);
    inspection.markPartial();
    return { sightings: [], notes: [], awaiting: work.gone === UNREACHED };
  }
  const target = targetOf(inquiry, work);
  if (target) return { sightings: [], watched: await sightOnTarget(inquiry, work, target), notes: [], awaiting: false };
  const completed = all.filter((each) => !each.gone && !targetOf(inquiry, each));
  const tracked = git && work.commit ? inFlight(await trackWork(inquiry, git)) : [];
  const watched = await sightUnblocking(inquiry, tracked, ({ record }) => record?.task_ids.includes(signal.wp_id));
  if (git && hasCommit(work) && (await hasNothingCommitted({ ...inquiry, git }, record.completion, work))) {
    const { place } = record.completion;
    // The commit that it names is someone else's, and later scans must not take it for this task's change.
    if (place?.basis === "first_parent")
      store.scans.update(scanId, {}, { place: { ...place, from: place.sha, basis: "base_commit" } });
    const message = `the commit of task ${signal.wp_id} adds no change of its own; commit the work, and report it again`;
    inspection.warn("nothing_committed", message, work.name, signal.files);
    inspection.markPartial();
    return { sightings: [], watched, notes: [], awaiting: false };
  }
  const active = await workOfTasks(inquiry, tracked, completed);
  const sightings = oncePerCause(inquiry, await examine(inquiry, work, [...completed, ...active]));
  warnOfUnseen(inspection, work);
  const awaiting = git !== undefined && signal.commit_hash !== undefined && !work.commit;
  const known = sightKnown(inquiry, [...completed, ...active], tracked, (works) => works.includes(work));
  const notes = policy.apply(undeclared(work, record.completion));
  return { sightings: [...sightings, ...known.sightings], watched: [...watched, ...known.watched], notes, awaiting };
}

/** Examines every pair among the work in flight and the completions of the last day, each once. */
export async function audit(inquiry: StoredScanInquiry, now: Date): Promise<ScanReport> {
  const { store, repo, inspection } = inquiry;
  const recent = store.scans.receivedSince(repo.name, new Date(now.getTime() - RECENT_MS).toISOString());
  const records = distinctRecords(store.scans.live(repo.name), recent).filter(({ completion }) => completion.scanned);
  const all = await measuredCompletions(inquiry, records, () => true);
  retire(store, records, all, { dropped: false });
  const completed = all.filter((each) => !each.gone && !targetOf(inquiry, each));
  const tracked = inquiry.git ? inFlight(await trackWork(inquiry, inquiry.git)) : [];
  const works = [...completed, ...(await workOfTasks(inquiry, tracked, completed))];
  const sightings: Sighting[] = [];
  for (const [index, work] of works.entries()) sightings.push(...(await examine(inquiry, work, works.slice(0, index))));
  for (const work of completed) warnOfUnseen(inspection, work);
  if (inquiry.git) inspection.ran();
  const known = sightKnown(inquiry, works, tracked, () => true);
  return {
    sightings: [...oncePerCause(inquiry, sightings), ...known.sightings],
    watched: [...(await sightUnblocking(inquiry, tracked, () => true)), ...known.watched],
    notes: [],
    awaiting: false,
  };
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

/** Where the pull request of a completion's branch is to land, if that is not the base. */
function targetOf({ git }: ScanInquiry, { name }: AnyWork): string | undefined {
  return git && otherTarget({ pull: git.view.refs.pullOf(plainBranch(name)) }, git.base);
}

/** Tasks and their blocks are about the base, so work for another branch is compared there as it is watched. */
async function sightOnTarget(inquiry: ScanInquiry, { name }: AnyWork, target: string): Promise<Sighting[]> {
  if (!inquiry.git) return [];
  const works = inFlight(await trackWork(inquiry, inquiry.git), target).filter(hasCommit) as Work[];
  const git = { view: inquiry.git.view, base: await inquiry.repo.base(inquiry.git.view, target) };
  const isOwn = (work: Work) => work.name === plainBranch(name);
  inquiry.inspection.ran();
  return sightWatched({ ...inquiry, git }, works, { withBase: isOwn, pair: (a, b) => isOwn(a) || isOwn(b) });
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

/** The unlanded commits of the tasks that have not completed them, but for those that stand at one of the `known` commits. */
async function workOfTasks(
  { git, inspection }: ScanInquiry,
  tracked: TrackedWork[],
  known: AnyWork[],
): Promise<AnyWork[]> {
  if (!git) return [];
  const commits = new Set(known.map(({ commit }) => commit?.sha));
  const ofTasks = tracked.filter(({ taskId, isActive, isOptional }) => isActive || (taskId && isOptional));
  const branches = ofTasks.map(
    ({ record: _record, ...work }): AnyWork => ({ ...committedPart(work), warnings: undefined }),
  );
  for (const work of branches) if (work.error) inspection.skip(work, work.error);
  const works = branches.filter(hasCommit).filter(({ commit }) => !commits.has(commit.sha));
  const landed = await landedAmong(git, works);
  return measuredFromFork(
    git,
    works.filter((work) => !landed.has(work)),
  );
}

/** What the chosen work has against uncommitted lines, its own included, and against work that no task names. */
async function sightUnblocking(
  inquiry: ScanInquiry,
  tracked: TrackedWork[],
  isChosen: (work: TrackedWork) => boolean | undefined,
): Promise<Sighting[]> {
  const { git, inspection } = inquiry;
  const works = tracked.filter(({ state, commit }) => state === "in_flight" && commit) as (TrackedWork & Work)[];
  const chosen = new Set(works.filter(isChosen).map(({ ref }) => ref));
  const cannotBlock = ({ head, taskId }: Work) => head !== undefined || taskId === undefined;
  inspection.admit(works);
  if (!git || chosen.size === 0 || !works.some(cannotBlock)) return [];
  const step = watchInspection(inquiry);
  const sightings = await sightWatched({ ...inquiry, git, inspection: step }, works, {
    withBase: (work) => chosen.has(work.name) && cannotBlock(work),
    pair: (a, b) => (chosen.has(a.name) || chosen.has(b.name)) && (cannotBlock(a) || cannotBlock(b)),
  });
  inspection.absorb(step);
  return sightings.filter(
    ({ finding, subject }) =>
      finding.uncommitted || subject.sides.slice(isAgainstBase(subject) ? 1 : 0).some(({ task_id }) => !task_id),
  );
}

/** What verifiers have found of these commits. Only a break among the work of tasks can block. */
function sightKnown(
  inquiry: ScanInquiry,
  ofTasks: AnyWork[],
  tracked: TrackedWork[],
  isWanted: (works: AnyWork[]) => boolean,
) {
  const { git } = inquiry;
  const untasked = tracked.filter(({ taskId }) => taskId === undefined).map(committedPart);
  const known = git ? knownBreaks({ ...inquiry, git }, [...ofTasks.filter(({ landed }) => !landed), ...untasked]) : [];
  const sight = (mayBlock: boolean) =>
    known
      .filter(({ works }) => isWanted(works) && works.every(({ taskId }) => taskId !== undefined) === mayBlock)
      .flatMap((broken) =>
        git ? sightingsOfBreak(git.base, mayBlock ? lowerIfCoordinated(inquiry, broken) : broken) : [],
      );
  return { sightings: sight(true), watched: sight(false) };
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
