import { z } from "zod";
import { Coverage } from "./coverage.js";
import { FileEdit } from "./edit.js";
import { Finding, Warning } from "./finding.js";
import { LIMITS } from "./limits.js";

export const Ref = z.string().max(LIMITS.refLength);

export const TaskSetInput = z
  .union([z.array(z.unknown()), z.record(z.string(), z.unknown()), z.string()])
  .describe("A task set, as for `PUT /tasks`, in place of the stored one and for this request only");

export const TaskId = z
  .union([z.string().min(1).max(LIMITS.idLength), z.number().transform(String)])
  .describe("A number is read as a string");

export const RepoSelector = z.object({
  repo: z.string().optional().describe("The name of a served repository; optional when only one is served"),
  repo_dir: z
    .string()
    .optional()
    .describe("In place of `repo`: the path of a served repository or of one of its worktrees"),
});
export type RepoSelector = z.infer<typeof RepoSelector>;

export const LogicalMode = z
  .enum(["off", "warn", "block"])
  .describe("Whether logical findings are skipped, listed, or counted as conflicts");
export type LogicalMode = z.infer<typeof LogicalMode>;

export const RequestedMode = LogicalMode.optional().describe(
  "Whether logical findings are skipped, listed, or counted as conflicts; by default the `logical` setting",
);

export const Outcome = z
  .enum(["clean", "conflict", "unknown"])
  .describe("`unknown` means that the work could not be inspected");
export type Outcome = z.infer<typeof Outcome>;

export const RequestedVerify = z
  .boolean()
  .optional()
  .describe("Wait for the verifiers, and let nothing land unless the merged tree passes them");

export const GateRequest = z
  .strictObject({
    ...RepoSelector.shape,
    base_ref: Ref.optional().describe("Where the work will land; the base branch by default"),
    topic_ref: Ref.describe("The work to land"),
    logical: RequestedMode,
    verify: RequestedVerify,
    task_id: TaskId.optional(),
  })
  .meta({ id: "GateRequest" });
export type GateRequest = z.infer<typeof GateRequest>;

export const PredispatchRequest = z
  .strictObject({
    ...RepoSelector.shape,
    topic_ref: Ref.optional().describe("The candidate's branch or commit"),
    files: z
      .union([z.array(z.string()), z.string()])
      .nullish()
      .describe("The candidate's claim: the paths, directories and globs that it will change"),
    task_id: TaskId.optional().describe("Brings that task's branch and files"),
    edits: z
      .array(FileEdit)
      .max(LIMITS.edits)
      .optional()
      .describe("Made on the candidate in memory; with no branch, on the worktree at `repo_dir`, else on the base"),
    only_files: z
      .union([z.array(z.string()).min(1), z.string().min(1)])
      .optional()
      .describe("Answer only with the findings that touch these paths, directories and globs"),
    tasks: TaskSetInput.optional(),
    base_ref: Ref.optional().describe("Where the work will land; the base branch by default"),
    in_flight_refs: z
      .array(Ref)
      .max(LIMITS.refs)
      .optional()
      .describe("Work expected to land first; all work in flight by default. `agent/*` expands, and `[]` means none"),
    advisory: z.boolean().default(true).describe("Whether an error lets dispatch go ahead"),
    logical: RequestedMode,
  })
  .meta({ id: "PredispatchRequest" });
export type PredispatchRequest = z.infer<typeof PredispatchRequest>;

const verdictShape = {
  conflicted_files: z.array(z.string()).describe("Real paths, sorted and unquoted"),
  error: z.string().describe("Why something could not be inspected; empty when nothing failed"),
  check_id: z.string().describe("The stored record, at `GET /checks/{check_id}`"),
  outcome: Outcome,
  error_code: z.string().describe("A stable name for `error`; empty when nothing failed"),
  findings: z.array(Finding),
  warnings: z.array(Warning),
  coverage: Coverage,
};

export const GateVerdict = z
  .object({
    schema: z.literal("mac.merge_gate.v1"),
    clean: z.boolean().describe("True only when the merge was inspected and has no conflict"),
    base_sha: z.string().describe("Empty when the ref did not resolve"),
    topic_sha: z.string().describe("Empty when the ref did not resolve"),
    merged_tree_sha: z
      .string()
      .describe("Empty unless clean. For comparison: the tree is not written to the repository"),
    ...verdictShape,
  })
  .meta({ id: "GateVerdict" });
export type GateVerdict = z.infer<typeof GateVerdict>;

export const PredispatchVerdict = z
  .object({
    schema: z.literal("mac.predispatch_conflict.v1"),
    would_conflict: z.boolean().describe("True on a medium or high finding, and on an error unless `advisory`"),
    base_ref: z.string(),
    topic_ref: z.string(),
    conflicting_ref: z
      .string()
      .describe(
        "The first ref in conflict, else the first that failed; empty for the base, `task:ID` for a claim with no branch",
      ),
    advisory: z.boolean(),
    ...verdictShape,
  })
  .meta({ id: "PredispatchVerdict" });
export type PredispatchVerdict = z.infer<typeof PredispatchVerdict>;

export const CheckKind = z.enum(["merge_gate", "predispatch"]);
export type CheckKind = z.infer<typeof CheckKind>;

export const CheckRecord = z
  .object({
    check_id: z.string(),
    kind: CheckKind,
    repo: z.string(),
    at: z.iso.datetime(),
    request: z.record(z.string(), z.unknown()).describe("The request, with its defaults filled in"),
    resolved: z.record(z.string(), z.string()).describe("The commit that each ref named at the time"),
    git_version: z.string(),
    verdict: z
      .union([GateVerdict.partial({ coverage: true }), PredispatchVerdict.partial({ coverage: true })])
      .describe("As it was given, so one that is older than `coverage` has none"),
  })
  .meta({ id: "CheckRecord" });
export type CheckRecord = z.infer<typeof CheckRecord>;
