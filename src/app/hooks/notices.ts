import { digestOf } from "../../base/canonical.js";
import { isSameClash } from "../../conflicts/identity.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import { THIS_WORKTREE } from "../../git/index.js";
import { overlapCounts } from "../../judge/claims.js";
import type { FileEdit } from "../../model/edit.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { isConflict } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Lease } from "../../model/task.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { plainBranch } from "../../tasks/task-set.js";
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

export interface LeasedFile {
  path: string;
  taskId: string;
  lease: Lease;
}

async function check({ runtime, worktree }: AgentPlace, edits: FileEdit[]) {
  const logical = runtime.repo.settings.logical === "off" ? "off" : "warn";
  const { verdict, taskIds } = await inspectPredispatch(runtime.context(worktree), {
    topic_ref: THIS_WORKTREE,
    edits,
    logical,
    advisory: true,
  });
  const isComplete = verdict.error === "" && !verdict.coverage.gaps.some(({ code }) => code.startsWith("analysis_"));
  return { findings: verdict.findings.filter(isConflict), taskId: taskIds[0], isComplete };
}

function noticeOf(finding: Finding, own: string): Notice {
  const { rule, symbol, refs, files, type } = finding;
  const others = refs
    .filter((ref) => ref !== own)
    .map(plainBranch)
    .sort();
  const keys = (type === "logical" || files.length === 0 ? [""] : files).map((file) =>
    digestOf([rule, symbol, others, file]).slice(0, 16),
  );
  return { finding, own, keys };
}

/** What these edits would add. Lines that clash already are left out, so that no edit which mends a clash is discouraged. */
export async function collisionsOfEdits(place: AgentPlace, edits: FileEdit[]): Promise<Notices> {
  const paths = new Set(edits.map(({ path }) => path));
  const after = (await check(place, edits)).findings.filter(({ files }) => files.some((path) => paths.has(path)));
  if (after.length === 0) return { notices: [], isComplete: false };
  const before = await check(place, []);
  const notices = (before.isComplete ? after : []).flatMap((finding) => {
    const { rule, symbol, refs, type } = finding;
    const earlier = before.findings.find(
      (each) => each.rule === rule && each.symbol === symbol && `${each.refs.toSorted()}` === `${refs.toSorted()}`,
    );
    const isNew = (quote: Evidence) => paths.has(quote.path) && !earlier?.evidence.some((old) => holds(old, quote));
    const theirs = finding.evidence.filter(({ ref }) => ref !== THIS_WORKTREE);
    const evidence = type === "logical" ? (earlier ? [] : theirs) : theirs.filter(isNew);
    if (evidence.length === 0) return [];
    const files = type === "logical" ? finding.files : [...new Set(evidence.map(({ path }) => path))];
    const detail = digestOf(evidence.map(({ text }) => text)).slice(0, 8);
    return [{ ...noticeOf({ ...finding, files, evidence }, THIS_WORKTREE), detail }];
  });
  return { notices, isComplete: false };
}

/** Whether a quotation lies within an earlier one of the same side. */
function holds(old: Evidence, quote: Evidence): boolean {
  if (old.ref !== quote.ref || old.path !== quote.path) return false;
  const endOf = ({ line, text }: Evidence) => line + text.split("\n").length;
  const isCut = old.text.endsWith("…");
  return old.line === 0 || quote.line === 0 || (old.line <= quote.line && (isCut || endOf(quote) <= endOf(old)));
}

/** The work's collisions as it is now, which the watcher may not have seen yet, and the conflicts that scans found. */
export async function openCollisions(place: AgentPlace, ledger: ConflictLedger): Promise<Notices> {
  const { findings, taskId, isComplete } = await check(place, []);
  const repo = place.runtime.name;
  const wasResolved = (finding: Finding) =>
    ledger
      .list({ repo, status: "resolved", file: finding.files[0], limit: LIMITS.pageSize })
      .items.some(
        (conflict) =>
          conflict.resolution !== "fixed" && conflict.rule === finding.rule && isSameClash(conflict, finding),
      );
  const live = findings.filter((finding) => !wasResolved(finding)).map((finding) => noticeOf(finding, THIS_WORKTREE));
  const stored = (taskId === undefined ? [] : ledger.open(repo, taskId))
    .filter(({ rule, subject }) => rule === "concurrent_edit" || subject.inSequence)
    .map(({ conflict_id, subject }) => ({
      conflict: ledger.get(conflict_id),
      own: subject.sides.find((side) => side.task_id === taskId)?.ref ?? "",
    }))
    .flatMap(({ conflict, own }) => (conflict.still_present ? [noticeOf(conflict, own)] : []));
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
