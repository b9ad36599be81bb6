// Random requests, each as `[method, path, body]`. They are made from `{dice, history, conflicts, startedAt, step}`.
import { basename } from "node:path";
import { branchOf, TASK_IDS } from "./history.mjs";
import { CLAIMS } from "./project.mjs";

const AGENTS = ["ada", "bo", "cy", "di"];
const STATUSES = ["pending", "in_progress", "in_progress", "in_review", "completed", "failed", "cancelled", "blocked"];

const logical = (dice) => dice.pick([undefined, "warn", "block", "block", "off"]);
const files = (dice) => dice.some(CLAIMS, 1 + dice.below(2));

function ref({ dice, history }) {
  const worktree = dice.pick([...history.worktrees.values()]);
  if (worktree && dice.chance(30)) return `worktree:${basename(worktree)}`;
  if (dice.chance(6)) return dice.pick(history.commits)?.sha ?? "main";
  return (dice.chance(96) && dice.pick(history.branches)) || "agent/missing";
}

function refs(world) {
  const named = [...new Set([ref(world), ref(world), ref(world)])];
  return world.dice.pick([undefined, ["agent/*"], named, ["agent/*", "worktree:*"]], 1.2);
}

function task(dice, id) {
  const hasBranch = Number(id) <= 6;
  return {
    id,
    status: hasBranch ? dice.pick(STATUSES, 2) : "pending",
    files: dice.maybe(85, files(dice)),
    branch: dice.maybe(hasBranch ? 85 : 0, branchOf(id)),
    blocked_by: dice.maybe(hasBranch ? 12 : 70, dice.some(TASK_IDS.slice(0, Number(id) - 1), 2)),
    owner: dice.maybe(40, dice.pick(AGENTS)),
    priority: dice.maybe(30, dice.below(4)),
  };
}

const taskSet = (dice) => TASK_IDS.filter(() => dice.chance(92)).map((id) => task(dice, id));

export const putTasks = ({ dice }) => ["PUT", "/tasks", taskSet(dice)];

function gate(world) {
  const { dice } = world;
  const base_ref = dice.chance(65) ? "main" : ref(world);
  const task_id = dice.maybe(25, dice.pick(TASK_IDS));
  return ["POST", "/merge-gate", { base_ref, topic_ref: ref(world), logical: logical(dice), task_id }];
}

function predispatch(world) {
  const { dice } = world;
  const task_id = dice.pick(TASK_IDS);
  const candidate = dice.weighted([
    [4, { topic_ref: ref(world), in_flight_refs: refs(world) }],
    [2, { task_id }],
    [1, { files: files(dice), in_flight_refs: refs(world) }],
    [1, { task_id, topic_ref: ref(world), files: dice.maybe(50, files(dice)) }],
    [1, { task_id, tasks: taskSet(dice) }],
  ]);
  const options = { base_ref: dice.maybe(40, "main"), advisory: dice.maybe(25, false), logical: logical(dice) };
  return ["POST", "/predispatch", { ...candidate, ...options }];
}

const matrix = (world) => ["POST", "/matrix", { refs: refs(world), logical: logical(world.dice) }];

function train(world) {
  const { dice } = world;
  return ["POST", "/merge-train", { refs: refs(world), logical: logical(dice), reorder: dice.maybe(40, true) }];
}

function plan({ dice }) {
  return ["POST", "/plan", { tasks: dice.maybe(25, taskSet(dice)), max_parallel: dice.maybe(30, 2) }];
}

function changeTask({ dice, conflicts }) {
  const id = dice.pick(TASK_IDS);
  const conflict = dice.pick(conflicts.filter(({ blocking }) => blocking));
  // The side of a blocking conflict often goes, and comes back.
  const side = dice.pick(conflict?.task_ids ?? []) ?? id;
  return dice.weighted([
    [4, ["PATCH", `/tasks/${side}`, { status: dice.pick(["failed", "cancelled", "completed", "in_progress"]) }]],
    [2, ["PATCH", `/tasks/${id}`, { status: dice.pick(STATUSES) }]],
    [1, ["PATCH", `/tasks/${id}`, { files: files(dice), resolves: conflict && [conflict.conflict_id] }]],
    [2, ["PUT", `/tasks/${id}`, task(dice, id)]],
    [1, ["DELETE", `/tasks/${id}`]],
  ]);
}

function claim({ dice }) {
  const id = dice.pick(TASK_IDS.toReversed(), 1.5);
  const body = {
    owner: dice.pick(AGENTS, 2),
    files: dice.maybe(50, files(dice)),
    branch: dice.maybe(30, branchOf(id)),
  };
  return ["POST", `/tasks/${id}/claim`, body];
}

function release({ dice }) {
  const id = dice.pick(TASK_IDS.toReversed(), 1.5);
  return ["POST", `/tasks/${id}/release`, { owner: dice.maybe(40, dice.pick(AGENTS, 2)) }];
}

/** The signal for a commit, by default a recent one. It may since have been rewritten, landed or deleted. */
export function completion({ dice, history, startedAt, step }, commit = dice.pick(history.commits.toReversed(), 2)) {
  const { branch, sha, parent, files: changed } = commit;
  const isOwn = branch !== "main" && dice.chance(75);
  const wp_id = isOwn ? basename(branch) : dice.pick([...TASK_IDS.slice(0, 6), "x", "y"]);
  const tip = branch !== "main" && history.branches.includes(branch) ? history.tip(branch) : sha;
  const commit_hash = dice.weighted([
    [8, sha],
    [6, tip],
    [2, sha.slice(0, 10)],
    [3, undefined],
    [1, "0badc0de"],
  ]);
  // Some are late, and some outside the window. None is near its edge, where the time of arrival would decide.
  const secondsAgo = dice.pick([600, 600, 600, 600, 900, 10_000]) - Math.min(step, 500);
  const signal = {
    wp_id,
    agent: dice.pick(AGENTS),
    commit_hash,
    files: dice.weighted([
      [5, changed],
      [2, undefined],
      [1, [dice.pick(CLAIMS.slice(0, 4))]],
    ]),
    branch: dice.maybe(70, branch),
    base_commit: commit_hash && dice.maybe(20, parent),
    timestamp: dice.maybe(80, new Date(startedAt - secondsAgo * 1000).toISOString()),
    coordinated_with: dice.maybe(8, [dice.pick([...TASK_IDS, ...AGENTS])]),
  };
  return ["POST", "/completions", signal];
}

const audit = () => ["POST", "/scans", {}];

function handoff({ dice }) {
  const [from, to] = [0, 1].map(() => dice.pick([...TASK_IDS, ...AGENTS]));
  return ["POST", "/handoffs", { from, to, files: dice.maybe(50, files(dice)) }];
}

function resolve({ dice, conflicts }) {
  const blocking = conflicts.filter((conflict) => conflict.blocking && conflict.status === "open");
  const id = dice.pick(blocking.length > 0 && dice.chance(70) ? blocking : conflicts)?.conflict_id ?? "none";
  const resolution = dice.pick(["fixed", "accepted", "false_positive"]);
  return ["POST", `/conflicts/${id}/resolve`, { actor: "lead", resolution, note: dice.maybe(30, "Agreed") }];
}

export const REQUESTS = [
  [6, gate],
  [9, predispatch],
  [4, matrix],
  [3, train],
  [2, plan],
  [1, putTasks],
  [5, changeTask],
  [3, claim],
  [1, release],
  [5, completion],
  [2, audit],
  [1, handoff],
  [3, resolve],
];
