import type { Services } from "../../app/services.js";
import type { Block } from "../../model/block.js";
import type { Conflict } from "../../model/conflict.js";
import { failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { type Addressing, type Option, optionsFor } from "./escalation-options.js";

/** How many of a task's newest signals are searched for the one whose lines are quoted. */
const RECENT_SIGNALS = 10;

export interface ReportedSide {
  /** Absent for the base branch. */
  task_id?: string;
  title?: string;
  agent?: string;
  ref: string;
  commit?: string;
  completed_at?: string;
}

export type ReportedBlock = Block & { title?: string };

/** The JSON report, and all that the note is made from. */
export interface Report extends Conflict {
  priority: "high";
  reporter: string;
  escalated_at: string;
  sides: ReportedSide[];
  blocks: ReportedBlock[];
  /** Empty once the conflict has ended. */
  how_to_resolve: Option[];
}

export type ReportSources = Pick<Services, "conflicts" | "blocks" | "tasks" | "scans">;

/** A signal may name a task that is in no set, and a repository may no longer be served. */
async function taskOf(services: ReportSources, repo: string, id: string) {
  try {
    return await services.tasks.get({ repo }, id);
  } catch (error) {
    if (failed(error) && (error.code === "not_found" || error.code === "unknown_repo")) return undefined;
    throw error;
  }
}

async function sideOf(services: ReportSources, conflict: Conflict, ref: string, id?: string): Promise<ReportedSide> {
  const { repo, evidence } = conflict;
  const quoted = [...new Set(evidence.filter((one) => one.ref === ref && one.sha).map(({ sha }) => sha))];
  if (id === undefined) return { ref, commit: quoted[0] };
  const task = await taskOf(services, repo, id);
  const signals = services.scans.list({ repo, wp_id: id, limit: RECENT_SIGNALS }).items.flatMap((s) => s.signal ?? []);
  const shaOf = (hash: string | undefined) => quoted.find((sha) => hash && sha.startsWith(hash));
  const signal = signals.find(({ commit_hash }) => shaOf(commit_hash)) ?? signals[0];
  // On a shared branch both sides have one ref, so only the signal tells their commits apart.
  const ownRef = conflict.refs.indexOf(ref) === conflict.refs.lastIndexOf(ref);
  return {
    task_id: id,
    title: task?.title,
    agent: signal?.agent ?? task?.owner,
    ref,
    commit: shaOf(signal?.commit_hash) ?? (ownRef ? quoted[0] : undefined) ?? signal?.commit_hash,
    completed_at: signal?.timestamp,
  };
}

/** `refs` and `task_ids` run in the same order, and the base, which has no task, comes first. */
function sidesOf(services: ReportSources, conflict: Conflict): Promise<ReportedSide[]> {
  const { refs, task_ids } = conflict;
  const withoutTask = Math.max(refs.length - task_ids.length, 0);
  return Promise.all(refs.map((ref, index) => sideOf(services, conflict, ref, task_ids[index - withoutTask])));
}

function blocksOf(services: ReportSources, conflict_id: string): Block[] {
  const blocks: Block[] = [];
  let after: string | undefined;
  do {
    const page = services.blocks.list({ conflict_id, limit: LIMITS.pageSize, after });
    blocks.push(...page.items);
    after = page.next || undefined;
  } while (after);
  return blocks;
}

/** The conflict as it stands now, which may be later than the event that asks for it. */
export async function reportOf(
  services: ReportSources,
  escalation: { conflict_id: string; at: string },
  to: Addressing,
): Promise<Report> {
  const conflict = services.conflicts.get(escalation.conflict_id);
  const blocks = blocksOf(services, conflict.conflict_id);
  const titled = async (block: Block) => ({
    ...block,
    title: (await taskOf(services, block.repo, block.wp_id))?.title,
  });
  return {
    ...conflict,
    priority: "high",
    reporter: to.reporter,
    escalated_at: escalation.at,
    sides: await sidesOf(services, conflict),
    blocks: await Promise.all(blocks.map(titled)),
    how_to_resolve: conflict.status === "open" ? optionsFor(conflict, to) : [],
  };
}
