import type { Api } from "../../base/api-client.js";
import { LogicalMode, type Outcome, type PredispatchVerdict, TaskId } from "../../model/check.js";
import { DeconflictError } from "../../model/errors.js";
import type { Page } from "../../model/page.js";
import type { RepoInfo } from "../../model/repo.js";
import { type Answer, coverageDigest, digest } from "./answer.js";
import { Branch, Files, tool } from "./tool.js";
import { fromWorkplace, impliedBy } from "./workplace.js";

const HEADLINES: Record<Outcome, string> = {
  clean: "No conflict.",
  conflict: "Conflict.",
  unknown: "Unknown: the work could not be inspected.",
};

function verdictAnswer(verdict: PredispatchVerdict, steps: { clean: string; conflict: string }): Answer {
  const { outcome, error, check_id } = verdict;
  const { lines, data } = digest(verdict.findings, verdict.warnings, verdict.topic_ref);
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
  async run(input, api, workplace) {
    const task_id = input.task_id ?? (await impliedBy(workplace, api)).task_id;
    const request = { files: input.files, only_files: input.files, task_id };
    const ask = (where: object) => api.send<PredispatchVerdict>("POST", "/predispatch", { ...request, ...where });
    return verdictAnswer(await fromWorkplace(workplace, ask), {
      clean: "Call claim_task with these files before you edit them.",
      conflict: "Choose other files, or wait for the other work to land.",
    });
  },
});

/** Where the operator has chosen no mode, logical findings count, as they will in the scan after the completion. */
async function defaultMode(api: Api, repo_dir: string | undefined): Promise<LogicalMode> {
  const { items } = await api.get<Page<RepoInfo>>("/repos", { repo_dir });
  return items[0]?.logical ?? "block";
}

const checkBranch = tool({
  name: "check_branch",
  description:
    "Ask whether your work collides with the base branch or with other agents' unlanded work, committed or not: " +
    "merge conflicts, and breaks that git misses, such as a call to a function whose signature has changed.",
  readOnly: true,
  input: {
    branch: Branch.optional().describe(
      "A branch or commit; `worktree:NAME` includes that worktree's uncommitted changes. " +
        "By default the worktree that you run in as it is now, else your task's branch",
    ),
    task_id: ownTask,
    base_ref: Branch.optional().describe("Where the work will land; the base branch by default"),
    in_flight_refs: Branch.array()
      .optional()
      .describe("The work to compare with; all in flight by default. `agent/*` expands; `[]` checks the base alone"),
    logical: LogicalMode.optional().describe(
      "Whether logical findings are skipped, listed, or counted as conflicts; by default the `logical` setting, else `block`",
    ),
  },
  async run({ branch, ...rest }, api, workplace) {
    const ask = async ({ repo_dir }: { repo_dir?: string }) => {
      const topic_ref = repo_dir === undefined ? branch : workplace?.ref;
      if (topic_ref === undefined && rest.task_id === undefined) {
        const message = "give branch or task_id, since this call does not come from a linked worktree that is served";
        throw new DeconflictError("invalid_request", message);
      }
      const logical = rest.logical ?? (await defaultMode(api, repo_dir));
      return api.send<PredispatchVerdict>("POST", "/predispatch", { ...rest, logical, topic_ref, repo_dir });
    };
    return verdictAnswer(await fromWorkplace(branch === undefined ? workplace : undefined, ask), {
      clean: "Carry on, and call report_completion when the task is done.",
      conflict: "Follow the advice on your own branch, commit, and call check_branch again.",
    });
  },
});

export const CHECK_TOOLS = [checkFiles, checkBranch];
