import { z } from "zod";
import { segment } from "../../base/api-client.js";
import { TaskId } from "../../model/check.js";
import { isConflict } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Handoff, Scan } from "../../model/scan.js";
import type { ClaimAnswer, TaskAnswer } from "../../model/task.js";
import { coverageDigest, digest, labelled } from "./answer.js";
import { Branch, Files, Name, tool } from "./tool.js";
import { fromWorkplace } from "./workplace.js";

const task_id = TaskId.describe("The task's id");
const agent = Name.describe("Your name, the same in every call");

const claimTask = tool({
  name: "claim_task",
  description:
    "Start a task from the task set and reserve its files, in one atomic step. Refused if another agent holds the " +
    "task or any of the files, or if the task is blocked or finished. Call again to renew the claim or change its files.",
  readOnly: false,
  input: {
    task_id,
    agent,
    files: Files.optional().describe("The paths, directories and globs to reserve, in place of the task's own"),
    add_files: Files.optional().describe("More to reserve, besides what the task has already"),
    strict: z
      .boolean()
      .optional()
      .describe("Refuse a file that other unlanded work has changed, in place of a warning"),
    branch: Branch.optional().describe("The branch that you will commit to, so that others are checked against it"),
    ttl_seconds: z
      .number()
      .positive()
      .max(LIMITS.leaseSeconds)
      .optional()
      .describe("How long it lasts; 1800 by default"),
  },
  async run({ task_id, agent, ...rest }, api, workplace) {
    const task = await fromWorkplace(workplace, (where) =>
      api.send<ClaimAnswer>("POST", `/tasks/${segment(task_id)}/claim`, { ...rest, ...where, owner: agent }),
    );
    const { owner, files, branch, expires_at, warnings, findings = [] } = task;
    const unsaid = warnings.filter(({ message }) => !findings.some(({ description }) => description === message));
    const { lines, data } = digest(findings, unsaid);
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
  async run({ task_id, agent }, api) {
    const { id, status } = await api.send<TaskAnswer>("POST", `/tasks/${segment(task_id)}/release`, { owner: agent });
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
    commit_hash: Branch.optional().describe("Your last commit's full hash. Without it the result is never clean"),
    branch: Branch.optional().describe("The branch that holds the commit"),
    files: Files.optional().describe("The files that you changed"),
    base_commit: Branch.optional().describe("The commit that you started from; give it on a shared branch"),
    coordinated_with: z.array(Name).optional().describe("Tasks or agents with which you agreed on shared changes"),
  },
  async run({ task_id, ...rest }, api) {
    const scan = await api.send<Scan>("POST", "/completions", { ...rest, wp_id: task_id });
    const { scan_id, status, outcome, conflict_ids, blocked_wp_ids } = scan;
    const { lines, data } = digest(scan.findings, scan.warnings);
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
