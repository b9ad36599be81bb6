import { z } from "zod";
import { type Api, Refusal, segment } from "../../base/api-client.js";
import { digestOf } from "../../base/canonical.js";
import { TaskId } from "../../model/check.js";
import { DeconflictError } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Handoff, Scan } from "../../model/scan.js";
import type { ClaimAnswer, TaskAnswer, TaskView } from "../../model/task.js";
import { coverageDigest, digest, labelled } from "./answer.js";
import { Branch, Files, Name, tool } from "./tool.js";
import { impliedBy, type Workplace } from "./workplace.js";

const task_id = TaskId.optional().describe("The task's id; by default that of the worktree that you run in");
const agent = Name.optional().describe(
  "Your name, the same in every call; by default that of your worktree's task, or of its folder",
);

function required(field: string, value: string | undefined): string {
  if (value !== undefined) return value;
  throw new DeconflictError(
    "invalid_request",
    `give ${field}, since the folder that this call comes from does not imply it`,
    { field },
  );
}

/** Who is calling, and about which task. */
async function callerOf(input: { task_id?: string; agent?: string }, api: Api, workplace: Workplace | undefined) {
  const implied = await impliedBy(workplace, api);
  const id = required("task_id", input.task_id ?? implied.task_id);
  return { ...implied, id, agent: required("agent", input.agent ?? implied.agent) };
}

/** The stored task. With a title, one that does not exist is made. */
async function taskToClaim(
  api: Api,
  id: string,
  repo_dir: string | undefined,
  made: { title?: string; description?: string },
): Promise<TaskView> {
  const path = `/tasks/${segment(id)}`;
  return api.get<TaskView>(path, { repo_dir }).catch((error) => {
    if (made.title === undefined || !(error instanceof Refusal && error.problem.code === "not_found")) throw error;
    return api.json<TaskView>("PUT", path, undefined, { repo_dir }, made);
  });
}

const claimTask = tool({
  name: "claim_task",
  description:
    "Start a task and reserve its files, in one atomic step. With a title, it makes a task of your own. Refused if another agent holds the " +
    "task or any of the files, or if the task is blocked or finished. Call again to renew the claim or change its files.",
  readOnly: false,
  input: {
    task_id,
    agent,
    title: Name.optional().describe("Makes the task if it does not exist; without task_id, under a new id"),
    description: z.string().max(LIMITS.noteLength).optional().describe("Of the task that `title` makes"),
    files: Files.optional().describe("The paths, directories and globs to reserve, in place of the task's own"),
    add_files: Files.optional().describe("More to reserve, besides what the task has already"),
    strict: z
      .boolean()
      .optional()
      .describe("Refuse a file that other unlanded work has changed, in place of a warning"),
    branch: Branch.optional().describe(
      "The branch that you will commit to, so that others are checked against it; by default your worktree's",
    ),
    ttl_seconds: z
      .number()
      .positive()
      .max(LIMITS.leaseSeconds)
      .optional()
      .describe("How long it lasts; 1800 by default"),
  },
  async run({ task_id, agent, title, description, ...rest }, api, workplace) {
    const implied = await impliedBy(workplace, api);
    const { repo_dir } = implied;
    const name = required("agent", agent ?? implied.agent);
    // The same call again renews the task that it made.
    const newId = title && `own-${digestOf([name, title]).slice(0, 8)}`;
    const id = required("task_id", task_id ?? newId ?? implied.task_id);
    const stored = await taskToClaim(api, id, repo_dir, { title, description });
    const claim = {
      ...rest,
      repo_dir,
      owner: name,
      branch: rest.branch ?? (stored.branch ? undefined : implied.branch),
    };
    const task = await api.send<ClaimAnswer>("POST", `/tasks/${segment(id)}/claim`, claim);
    const { owner, files, branch, expires_at, warnings, findings = [] } = task;
    const unsaid = warnings.filter(({ message }) => !findings.some(({ description }) => description === message));
    const { lines, data } = digest(findings, unsaid, branch);
    const caution = findings.some(isConflict) ? "Other work has changed some of these files: read it first. " : "";
    return {
      lines: [`Claimed task ${task.id} until ${expires_at}.`, ...labelled("Files", files), ...lines],
      nextStep: `${caution}Edit only the claimed files, and claim again before that time. After committing, call check_branch.`,
      data: { task_id: task.id, owner, files, branch, expires_at, ...data, warnings, warning_count: warnings.length },
    };
  },
});

const releaseTask = tool({
  name: "release_task",
  description: "Give up your claim on a task that you will not finish. Not needed after report_completion.",
  readOnly: false,
  input: { task_id, agent },
  async run(input, api, workplace) {
    const { id, agent: owner, repo_dir } = await callerOf(input, api, workplace);
    const { status } = await api.send<TaskAnswer>("POST", `/tasks/${segment(id)}/release`, { owner, repo_dir });
    return {
      lines: [`You hold no claim on task ${id}. It is ${status}.`],
      nextStep: "Stop editing its files.",
      data: { task_id: id, status },
    };
  },
});

function stepAfter({ status, outcome, conflict_ids, warnings }: Scan): string {
  if (status !== "done") return "The report is stored. Repeat this exact call shortly to read the result.";
  if (warnings.some(({ code }) => code === "nothing_committed"))
    return "Your work was not checked, because it is not in that commit. Commit it, and report again with the new hash.";
  if (outcome === "clean") return "Nothing more to do for this task.";
  if (outcome === "unknown") return "Do not take this as clean. Fix what the warnings name, and report again.";
  if (conflict_ids.length === 0) return "Follow the advice, commit, and report again.";
  return "Read each conflict with get_conflict, fix your side, and report again. Only a person ends a blocking conflict.";
}

const reportCompletion = tool({
  name: "report_completion",
  description:
    "Say that a task is finished. Ends its claim, and scans the commit against the base and other agents' work. " +
    "A high finding blocks dependent tasks and goes to a person, so call check_branch first. Safe to repeat.",
  readOnly: false,
  input: {
    task_id,
    agent,
    commit_hash: Branch.optional().describe("Your last commit's full hash; by default the tip of the branch"),
    branch: Branch.optional().describe("The branch that holds the commit; by default your worktree's"),
    files: Files.optional().describe("The files that you changed"),
    base_commit: Branch.optional().describe("The commit that you started from; give it on a shared branch"),
    coordinated_with: z.array(Name).optional().describe("Tasks or agents with which you agreed on shared changes"),
  },
  async run({ task_id: givenId, ...rest }, api, workplace) {
    const { id: task_id, agent, repo_dir, ...implied } = await callerOf({ ...rest, task_id: givenId }, api, workplace);
    const branch = rest.branch ?? (rest.commit_hash === undefined ? implied.branch : undefined);
    const scan = await api.json<Scan>(
      "POST",
      "/completions",
      undefined,
      { repo_dir },
      { ...rest, agent, branch, wp_id: task_id },
    );
    const { scan_id, status, outcome, conflict_ids, blocked_wp_ids } = scan;
    const { lines, data } = digest(scan.findings, scan.warnings, branch ?? implied.branch);
    const coverage = coverageDigest(scan);
    return {
      lines: [
        `Reported task ${task_id}. Scan: ${status === "done" ? outcome : status}.`,
        ...lines,
        ...labelled("Conflicts", conflict_ids),
        ...labelled("Blocked tasks", blocked_wp_ids),
        coverage.line,
      ],
      nextStep: stepAfter(scan),
      data: { scan_id, status, outcome, conflict_ids, blocked_wp_ids, ...data, coverage: coverage.data },
    };
  },
});

const recordHandoff = tool({
  name: "record_handoff",
  description:
    "Record that two tasks or agents have agreed to work on the same files. Later scans still report their clashes, " +
    "but block nothing for them. It does not expire, so use it only after a real agreement. It moves no claim.",
  readOnly: false,
  input: {
    from: TaskId.describe("The task or agent that hands over"),
    to: TaskId.describe("The task or agent that takes over"),
    files: Files.optional().describe("The paths, directories and globs that it covers; all by default"),
    note: z.string().max(LIMITS.noteLength).optional().describe("What was agreed"),
  },
  async run(input, api) {
    const handoff = await api.send<Handoff>("POST", "/handoffs", input);
    return {
      lines: [`Recorded a handoff from ${handoff.from} to ${handoff.to}.`, ...labelled("Files", handoff.files)],
      nextStep: "If the files are claimed, their holder calls release_task or report_completion before you claim them.",
      data: handoff,
    };
  },
});

export const WORK_TOOLS = [claimTask, releaseTask, reportCompletion, recordHandoff];
