import { digestOf } from "../../base/canonical.js";
import { isSameClash } from "../../conflicts/identity.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import { THIS_WORKTREE, type View } from "../../git/index.js";
import { overlapCounts } from "../../judge/claims.js";
import type { FileEdit } from "../../model/edit.js";
import { orThrow } from "../../model/errors.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { isConflict } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Lease } from "../../model/task.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { plainBranch } from "../../tasks/task-set.js";
import { changedPaths } from "../../work/landing.js";
import type { ServedRepo } from "../../work/served-repo.js";
import { inspectPredispatch } from "../checks/predispatch.js";
import type { RepoRuntime } from "../runtime.js";

/** The work tree in which an agent works. */
export interface AgentPlace {
  runtime: RepoRuntime;
  worktree: string;
}

/** A finding, from the side of one agent. */
export interface Notice {
  finding: Finding;
  /** What the finding calls the agent's own work. */
  own: string;
  /** One for each thing in it, whichever way it was seen and however its lines move. */
  keys: string[];
  /** Tells one colliding edit of a file from the next. */
  detail?: string;
}

interface Notices {
  notices: Notice[];
  /** They are all that the work has, so any other has ended. */
  isComplete: boolean;
}

type Branches = Map<string, string | undefined>;

export interface LeasedFile {
  path: string;
  taskId: string;
  lease: Lease;
}

async function check({ runtime, worktree }: AgentPlace, view: View, edits: FileEdit[]) {
  const logical = runtime.repo.settings.logical === "off" ? "off" : "warn";
  const { verdict, taskIds } = await inspectPredispatch(
    { ...runtime.context(worktree), ignoresCommitment: true, view },
    {
      topic_ref: THIS_WORKTREE,
      edits,
      logical,
      advisory: true,
    },
  );
  const isComplete = verdict.error === "" && !verdict.coverage.gaps.some(({ code }) => code.startsWith("analysis_"));
  return { findings: verdict.findings.filter(isConflict), taskId: taskIds[0], isComplete };
}

/** Findings call work by its worktree at one time, and by that worktree's branch at another. */
async function branchesOfWorktrees({ worktrees }: View): Promise<Branches> {
  return new Map((await worktrees.checkouts()).map(({ label, branch }) => [label, branch]));
}

function othersIn({ refs }: Finding, own: string, branches: Branches): string[] {
  return refs
    .filter((ref) => ref !== own)
    .map((ref) => plainBranch(branches.get(ref) ?? ref))
    .sort();
}

function noticeOf(finding: Finding, own: string, branches: Branches): Notice {
  const { rule, symbol, files, type } = finding;
  const others = othersIn(finding, own, branches);
  const keys = (type === "logical" || files.length === 0 ? [""] : files).map((file) =>
    digestOf([rule, symbol, others, file]).slice(0, 16),
  );
  return { finding, own, keys };
}

/** What these edits would add. Lines that clash already are left out, so that no edit which mends a clash is discouraged. */
export async function collisionsOfEdits(place: AgentPlace, edits: FileEdit[]): Promise<Notices> {
  const notices = await place.runtime.repo.view((view) => added(place, view, edits), place.worktree);
  return { notices, isComplete: false };
}

async function added(place: AgentPlace, view: View, edits: FileEdit[]): Promise<Notice[]> {
  const paths = new Set(edits.map(({ path }) => path));
  const { findings } = await check(place, view, edits);
  const after = findings.filter(({ files }) => files.some((path) => paths.has(path)));
  if (after.length === 0) return [];
  const [changed, branches] = await Promise.all([changedSoFar(place.runtime.repo, view), branchesOfWorktrees(view)]);
  // Most edits that collide are a first touch of those files, and nothing there can have collided before.
  const mayBeOld = after.some(({ type, files }) => type === "claim" || files.some((path) => changed.includes(path)));
  const before = mayBeOld ? await check(place, view, []) : { findings: [], isComplete: true };
  return (before.isComplete ? after : []).flatMap((finding) => {
    const { rule, symbol, refs, type } = finding;
    const earlier = before.findings.find(
      (each) => each.rule === rule && each.symbol === symbol && `${each.refs.toSorted()}` === `${refs.toSorted()}`,
    );
    const isNew = (quote: Evidence) => paths.has(quote.path) && !earlier?.evidence.some((old) => holds(old, quote));
    const theirs = finding.evidence.filter(({ ref }) => ref !== THIS_WORKTREE);
    const spreadsTo = finding.files.filter((path) => paths.has(path) && !earlier?.files.includes(path));
    const evidence = type === "logical" ? (spreadsTo.length > 0 ? theirs : []) : theirs.filter(isNew);
    if (evidence.length === 0) return [];
    const files = type === "logical" ? finding.files : [...new Set(evidence.map(({ path }) => path))];
    const detail = digestOf([evidence.map(({ text }) => text), type === "logical" && spreadsTo]).slice(0, 8);
    return [{ ...noticeOf({ ...finding, files, evidence }, THIS_WORKTREE, branches), detail }];
  });
}

async function changedSoFar(repo: ServedRepo, view: View): Promise<string[]> {
  const own = orThrow(await view.worktrees.resolve(THIS_WORKTREE));
  return (await changedPaths({ view, base: await repo.base(view) }, [own])).flatMap(orThrow);
}

/** Whether a quotation lies within an earlier one of the same side. */
function holds(old: Evidence, quote: Evidence): boolean {
  if (old.ref !== quote.ref || old.path !== quote.path) return false;
  const endOf = ({ line, text }: Evidence) => line + text.split("\n").length;
  const isCut = old.text.endsWith("…");
  return old.line === 0 || quote.line === 0 || (old.line <= quote.line && (isCut || endOf(quote) <= endOf(old)));
}

/** The conflicts of a task that a look at its work tree does not find. */
function storedOnly({ runtime: { name, board } }: AgentPlace, ledger: ConflictLedger, taskId: string) {
  const rivals = board.tasks.claims.against(board.tasks.get(taskId)?.files ?? []);
  const ofClaims = [...rivals.keys()].some((id) => id !== taskId) ? ledger.openBetweenClaims(name) : [];
  return [
    ...ledger.open(name, taskId).filter(({ rule, subject }) => rule === "concurrent_edit" || subject.inSequence),
    ...ofClaims.filter(({ subject }) => subject.sides.some(({ task_id }) => task_id === taskId)),
  ];
}

/** The work's collisions as it is now, which the watcher may not have seen yet, and the conflicts that scans and claims gave. */
export async function openCollisions(place: AgentPlace, ledger: ConflictLedger): Promise<Notices> {
  const [{ findings, taskId, isComplete }, branches] = await place.runtime.repo.view(
    (view) => Promise.all([check(place, view, []), branchesOfWorktrees(view)]),
    place.worktree,
  );
  const repo = place.runtime.name;
  // The same lines against the base, or against a third side, are not what a person accepted.
  const hasSidesOf = (finding: Finding, { refs }: Finding) =>
    othersIn(finding, THIS_WORKTREE, branches).every((other) =>
      refs.some((ref) => plainBranch(branches.get(ref) ?? ref) === other),
    );
  const wasResolved = (finding: Finding) =>
    ledger
      .list({ repo, status: "resolved", file: finding.files[0], limit: LIMITS.pageSize })
      .items.some(
        (conflict) =>
          conflict.resolution !== "fixed" &&
          conflict.rule === finding.rule &&
          hasSidesOf(finding, conflict) &&
          isSameClash(conflict, finding),
      );
  const live = findings
    .filter((finding) => !wasResolved(finding))
    .map((finding) => noticeOf(finding, THIS_WORKTREE, branches));
  const seen = new Set(live.flatMap(({ keys }) => keys));
  const stored = (taskId === undefined ? [] : storedOnly(place, ledger, taskId))
    .map(({ conflict_id, subject }) => ({
      conflict: ledger.get(conflict_id),
      own: subject.sides.find((side) => side.task_id === taskId)?.ref ?? "",
    }))
    .flatMap(({ conflict, own }) => (conflict.still_present ? [noticeOf(conflict, own, branches)] : []))
    .filter(({ keys }) => keys.some((key) => !seen.has(key)));
  const highFirst = (a: Notice, b: Notice) =>
    Number(b.finding.severity === "high") - Number(a.finding.severity === "high");
  return { notices: [...live, ...stored].sort(highFirst), isComplete };
}

/** The files among `paths` that a task other than the work tree's own has leased. */
export async function leasesOver({ runtime, worktree }: AgentPlace, paths: string[]): Promise<LeasedFile[]> {
  const { board, policy, repo } = runtime;
  const counted = paths.filter((path) => overlapCounts(policy, path));
  const leased = [...board.state.leases].flatMap(([taskId, lease]) =>
    counted.filter(claimMatcher(lease.files)).map((path) => ({ path, taskId, lease })),
  );
  if (leased.length === 0) return [];
  const { branch, label } = await repo.view(({ worktrees }) => worktrees.find(THIS_WORKTREE), worktree);
  return leased.filter(({ taskId }) => ![branch, label].includes(plainBranch(board.tasks.get(taskId)?.branch ?? "")));
}
