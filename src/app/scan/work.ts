import type { View } from "../../git/repository.js";
import type { Edit } from "../../judge/edits/overlaps.js";
import type { Party } from "../../judge/party.js";
import type { Side } from "../../model/conflict.js";
import type { Signal } from "../../model/scan.js";
import type { ScanSettings } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import type { TaskSet } from "../../tasks/task-set.js";
import type { Inspection } from "../inspection.js";
import type { ServedRepo } from "../served-repo.js";

/** What one task did, as far as it can be seen: a completion, or the branch of an active task. */
export interface Work {
  taskId: string;
  agent: string | undefined;
  /** Absent for the branch of an active task. */
  signal?: Signal;
  /** Absent when no commit can be read. */
  edit?: Edit;
  /** Two pieces of work with one `line` share a branch. */
  line?: string;
  landed: boolean;
  /** Its commit also holds work that other tasks completed. */
  stacked?: boolean;
  /** The files that it declares and git cannot show. */
  unseen: string[];
}

export type CommittedWork = Work & { edit: Edit };

export function isCommitted(work: Work): work is CommittedWork {
  return work.edit !== undefined;
}

export interface ScanContext {
  repo: ServedRepo;
  store: Store;
  settings: ScanSettings;
  tasks: TaskSet;
  inspection: Inspection;
  /** Absent when no repository is served. */
  git?: GitContext;
}

export interface GitContext {
  view: View;
  base: Party;
}

export function sideOf({ taskId, agent, edit, signal, landed }: Work): Side {
  const ref = edit?.party.name ?? signal?.branch ?? "";
  return {
    ref,
    sha: edit?.party.commit.sha ?? "",
    task_id: taskId,
    ...(agent && { agent }),
    ...(landed && { landed }),
  };
}

export function baseSide({ label, name, commit }: Party): Side {
  return { ref: label ?? name, sha: commit.sha };
}

export function pathsOf({ edit }: Work): string[] {
  return edit?.changes.map(({ path }) => path) ?? [];
}

export function inWindow(a: Work, b: Work, { windowMs }: ScanSettings): boolean {
  return (
    !!a.signal && !!b.signal && Math.abs(Date.parse(a.signal.timestamp) - Date.parse(b.signal.timestamp)) <= windowMs
  );
}

export function byTwoAgents(a: Work, b: Work): boolean {
  return a.agent === undefined || a.agent !== b.agent;
}
