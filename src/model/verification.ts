import { z } from "zod";
import { Outcome, Ref, RepoSelector } from "./check.js";
import { Coverage } from "./coverage.js";
import { Finding, Warning } from "./finding.js";
import { LIMITS } from "./limits.js";

const requestShape = {
  ...RepoSelector.shape,
  base_ref: Ref.optional().describe("Where the work will land; the base branch by default"),
  verifier: z.string().max(LIMITS.idLength).optional().describe("The name of one verifier; all of them by default"),
};

export const VerifyRequest = z
  .strictObject({ ...requestShape, topic_ref: Ref.describe("The work to land") })
  .meta({ id: "VerifyRequest" });
export type VerifyRequest = z.infer<typeof VerifyRequest>;

export const SearchRequest = z
  .strictObject({
    ...requestShape,
    refs: z
      .array(Ref)
      .max(LIMITS.refs)
      .optional()
      .describe("The commits of all work in flight by default. `agent/*` expands"),
  })
  .meta({ id: "SearchRequest" });
export type SearchRequest = z.infer<typeof SearchRequest>;

export const VerificationStatus = z.enum(["queued", "running", "done", "failed"]);

const Progress = z.object({
  runs: z.int().describe("How many times a verifier was run"),
  reused: z.int().describe("How many results were known already"),
  doing: z.string().describe("The run that is waited for; empty when none is"),
});
export type RunProgress = z.infer<typeof Progress>;

const Heading = z.object({
  verification_id: z.string(),
  repo: z.string(),
  origin: z.enum(["request", "background"]),
  status: VerificationStatus.describe("Until it is `done`, `outcome` is `unknown`"),
  created_at: z.iso.datetime(),
  finished_at: z.iso.datetime().optional(),
  conflict_ids: z.array(z.string()),
  ...Progress.shape,
});
export type VerificationHeading = z.infer<typeof Heading>;

const answerShape = {
  outcome: Outcome,
  base_ref: z.string(),
  base_sha: z.string().describe("Empty when the base did not resolve"),
  error: z.string().describe("Why there is no verdict on the tree; empty otherwise"),
  error_code: z.string(),
  warnings: z.array(Warning),
  coverage: Coverage,
};

const TreeAnswer = z.object({
  schema: z.literal("mac.projected_merge_contract_gate.v1"),
  passed: z.boolean().describe("True only when every verifier that applies passes the merged tree"),
  topic_ref: z.string(),
  topic_sha: z.string(),
  merged_tree_sha: z.string().describe("Empty when git could not merge the two"),
  projected_sha: z
    .string()
    .describe("The base if it contains the topic, the topic if that fast-forwards, else a scratch merge commit"),
  test_command: z.string().describe("Of the verifier that did not pass, else of the last one"),
  test_returncode: z.int().describe("-1 when nothing ran"),
  output_tail: z.string().describe("The part of the output around the failure"),
  findings: z.array(Finding),
  ...answerShape,
});
export type TreeAnswer = z.infer<typeof TreeAnswer>;

const SearchAnswer = z.object({
  verified: z
    .array(z.string())
    .describe("The refs in no other list. They passed together, in as few groups as it took"),
  broken_alone: z.array(z.object({ ref: z.string(), findings: z.array(Finding) })),
  culprits: z
    .array(z.object({ refs: z.array(z.string()), findings: z.array(Finding) }))
    .describe("The smallest sets that fail together, while each ref passes without the others"),
  unverified: z.array(z.object({ ref: z.string(), ...Warning.shape })),
  commits: z
    .array(z.object({ ref: z.string(), sha: z.string() }))
    .optional()
    .describe("Where each ref stood when the search read it. Absent until it has ended"),
  ...answerShape,
});
export type SearchAnswer = z.infer<typeof SearchAnswer>;

export const VerifyVerdict = TreeAnswer.extend(Heading.shape).meta({ id: "VerifyVerdict" });
export type VerifyVerdict = z.infer<typeof VerifyVerdict>;

export const CulpritSearch = SearchAnswer.extend(Heading.shape).meta({ id: "CulpritSearch" });
export type CulpritSearch = z.infer<typeof CulpritSearch>;

export const Verification = z.union([VerifyVerdict, CulpritSearch]).meta({ id: "Verification" });
export type Verification = z.infer<typeof Verification>;

/** A verification with what was asked, so that a restart can take it up again. */
export interface VerificationRecord {
  request: VerifyRequest | SearchRequest;
  /** The work tree that the request named. */
  worktree?: string;
  answer: Verification;
}

export function isFinished({ status }: Pick<Verification, "status">): boolean {
  return status === "done" || status === "failed";
}
