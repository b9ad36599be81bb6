import { z } from "zod";
import { Outcome, Ref, RepoSelector, RequestedMode, RequestedVerify, TaskSetInput } from "./check.js";
import { Coverage } from "./coverage.js";
import { Finding, Warning } from "./finding.js";
import { LIMITS } from "./limits.js";

const fleetShape = {
  ...RepoSelector.shape,
  base_ref: Ref.optional().describe("Where the work will land; the base branch by default"),
  refs: z
    .array(Ref)
    .max(LIMITS.refs)
    .optional()
    .describe("All work in flight by default. `agent/*` and `worktree:*` expand"),
  logical: RequestedMode,
};

export const MatrixRequest = z
  .strictObject({
    ...fleetShape,
    resolve_only: z
      .boolean()
      .optional()
      .describe("Compare nothing and give only `commits`, to learn cheaply whether an answer is out of date"),
  })
  .meta({ id: "MatrixRequest" });
export type MatrixRequest = z.infer<typeof MatrixRequest>;

export const TrainRequest = z
  .strictObject({
    ...fleetShape,
    reorder: z.boolean().default(false).describe("Look for an order that lands more"),
    skip_landed: z.boolean().optional().describe("Leave out the refs whose work is in the base already"),
    verify: RequestedVerify,
  })
  .meta({ id: "TrainRequest" });
export type TrainRequest = z.infer<typeof TrainRequest>;

const answerShape = {
  outcome: Outcome,
  base_ref: z.string(),
  base_sha: z.string().describe("Empty when the base did not resolve"),
  commits: z
    .record(z.string(), z.string())
    .optional()
    .describe(
      "The commit that each ref stood for, with any uncommitted changes; absent when the refs could not be read",
    ),
  unchecked: z.array(z.string()).describe("The refs that could not be inspected, each with a warning"),
  error: z.string().describe("Why nothing could be inspected; empty otherwise"),
  error_code: z.string(),
  warnings: z.array(Warning),
  coverage: Coverage,
};

const conflictShape = { conflicted_files: z.array(z.string()), findings: z.array(Finding) };

export const Matrix = z
  .object({
    refs: z.array(z.string()).describe("The refs that were compared, sorted"),
    base_conflicts: z
      .array(z.object({ ref: z.string(), ...conflictShape }))
      .describe("Refs that conflict with the base alone"),
    pairs: z
      .array(z.object({ ref_a: z.string(), ref_b: z.string(), ...conflictShape }))
      .describe("The pairs with findings in either landing order, once each, with `ref_a < ref_b`"),
    pairs_truncated: z.boolean(),
    ...answerShape,
  })
  .meta({ id: "Matrix" });
export type Matrix = z.infer<typeof Matrix>;

export const Train = z
  .object({
    landable: z.array(z.string()).describe("In the order in which they were seen to merge"),
    ejected: z.array(
      z.object({
        ref: z.string(),
        conflicts_with: z.array(z.string()).describe("Empty when the base alone is the cause"),
        reason: z.string(),
        ...conflictShape,
      }),
    ),
    landed: z.array(z.string()).optional().describe("With `skip_landed`: the refs that were left out"),
    merged_tree_sha: z.string().describe("The tree after every landable ref. It is not written to the repository"),
    findings: z.array(Finding).describe("What was seen of the landable refs, and did not stop them"),
    ...answerShape,
  })
  .meta({ id: "Train" });
export type Train = z.infer<typeof Train>;

export const PlanRequest = z
  .strictObject({
    ...RepoSelector.shape,
    tasks: TaskSetInput.optional(),
    max_parallel: z.int().min(1).optional().describe("The most tasks in one wave"),
    after_landing: z.boolean().optional().describe("Hold a task until the work of its dependencies is in the base"),
    predict: z.boolean().optional().describe("False to ignore the predicted files of tasks that declare none"),
  })
  .meta({ id: "PlanRequest" });
export type PlanRequest = z.infer<typeof PlanRequest>;

export const Plan = z
  .object({
    waves: z.array(z.array(z.string())).describe("`waves[0]` can start now, and is empty if nothing can"),
    waiting: z.array(z.object({ task_id: z.string(), reason: z.string() })),
    deferred: z
      .array(z.object({ task_id: z.string(), wave: z.int().describe("Its index in `waves`"), reason: z.string() }))
      .describe("Why each task of a later wave is not in an earlier one"),
    unchecked: z.array(z.string()).describe("The tasks in `waves` with no files, declared or predicted"),
    predicted: z.array(z.string()).describe("The tasks in `waves` that were placed by their predicted files"),
    warnings: z.array(Warning),
    coverage: Coverage,
  })
  .meta({ id: "Plan" });
export type Plan = z.infer<typeof Plan>;
