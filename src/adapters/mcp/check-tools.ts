import type { Api } from "../../base/api-client.js";
import { LogicalMode, type Outcome, type PredispatchVerdict, TaskId } from "../../model/check.js";
import type { Page } from "../../model/page.js";
import type { RepoInfo } from "../../model/repo.js";
import { type Answer, coverageDigest, digest } from "./answer.js";
import { Branch, Files, tool } from "./tool.js";

const HEADLINES: Record<Outcome, string> = {
  clean: "No conflict.",
  conflict: "Conflict.",
  unknown: "Unknown: the work could not be inspected.",
};

function verdictAnswer(verdict: PredispatchVerdict, steps: { clean: string; conflict: string }): Answer {
  const { outcome, error, check_id } = verdict;
  const { lines, data } = digest(verdict.findings, verdict.warnings);
  const coverage = coverageDigest(verdict);
  return {
    lines: [HEADLINES[outcome], ...(error ? [`Error: ${error}`] : []), ...lines, coverage.line],
    nextStep: outcome === "unknown" ? "Do not take this as clean. Fix the cause and check again." : steps[outcome],
    data: { outcome, error, check_id, ...data, coverage: coverage.data },
  };
}

const ownTask = TaskId.optional().describe("Your task, so that its own claim and branch do not count against you");

const checkFiles = tool({
  name: "check_files",
  description:
    "Before editing, ask whether other agents have claimed or changed these files. Reserves nothing: claim_task does.",
  readOnly: true,
  input: {
    files: Files.min(1).describe("The paths, directories and globs that you mean to change, from the repository root"),
    task_id: ownTask,
  },
  async run(input, api) {
    return verdictAnswer(await api.send("POST", "/predispatch", input), {
      clean: "Call claim_task with these files before you edit them.",
      conflict: "Choose other files, or wait for the other work to land.",
    });
  },
});

/** Where the operator has chosen no mode, logical findings count, as they will in the scan after the completion. */
async function defaultMode(api: Api): Promise<LogicalMode> {
  const { items } = await api.get<Page<RepoInfo>>("/repos");
  return items[0]?.logical ?? "block";
}

const checkBranch = tool({
  name: "check_branch",
  description:
    "After committing, ask whether a branch collides with the base branch or with other agents' unlanded work: " +
    "merge conflicts, and breaks that git misses, such as a call to a function whose signature has changed.",
  readOnly: true,
  input: {
    branch: Branch.describe("A branch or commit; `worktree:NAME` includes that worktree's uncommitted changes"),
    task_id: ownTask,
    base_ref: Branch.optional().describe("Where the work will land; the base branch by default"),
    in_flight_refs: Branch.array()
      .optional()
      .describe("The work to compare with; all in flight by default. `agent/*` expands; `[]` checks the base alone"),
    logical: LogicalMode.optional().describe(
      "Whether logical findings are skipped, listed, or counted as conflicts; by default the `logical` setting, else `block`",
    ),
  },
  async run({ branch, ...rest }, api) {
    const logical = rest.logical ?? (await defaultMode(api));
    return verdictAnswer(await api.send("POST", "/predispatch", { ...rest, logical, topic_ref: branch }), {
      clean: "Carry on, and call report_completion when the task is done.",
      conflict: "Follow the advice on your own branch, commit, and call check_branch again.",
    });
  },
});

export const CHECK_TOOLS = [checkFiles, checkBranch];
