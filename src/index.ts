import { basename, resolve } from "node:path";
import { z } from "zod";
import { Standalone } from "./app/standalone.js";
import { embeddedConfig, embeddedLogical } from "./config.js";
// biome-ignore lint/style/noRestrictedImports: through `app`, these types would publish some 90 internal declarations
import type { GitCall, GitResult, GitRunner } from "./git/runner.js";
import { type GateVerdict, LogicalMode, type PredispatchVerdict } from "./model/check.js";
import { DeconflictError } from "./model/errors.js";
import { LIMITS } from "./model/limits.js";

export type { Outcome } from "./model/check.js";
export type { Evidence, Finding, Severity, Warning } from "./model/finding.js";
export type { GateVerdict, GitCall, GitResult, GitRunner, LogicalMode, PredispatchVerdict };
export { DeconflictError };

export interface MergeOptions {
  /** Whether logical findings are skipped, listed, or counted as conflicts; by default `DECONFLICT_LOGICAL`, else listed. */
  logical?: LogicalMode;
  /** Runs every git command, in place of `runGit`. */
  gitRunner?: GitRunner;
}

export interface PredispatchOptions extends MergeOptions {
  /** Work expected to land first. `agent/*` expands. */
  inFlightRefs?: readonly string[];
  /** Whether an error lets dispatch go ahead; true by default. */
  advisory?: boolean;
}

const mergeOptions = z.strictObject({
  logical: LogicalMode.optional(),
  gitRunner: z.custom<GitRunner>((value) => typeof value === "function", "expected a function").optional(),
});
const MergeCall = z.object({
  repoDir: z.string(),
  baseRef: z.string().optional(),
  topicRef: z.string(),
  options: mergeOptions,
});
const PredispatchCall = MergeCall.extend({
  options: mergeOptions.extend({
    inFlightRefs: z.array(z.string()).max(LIMITS.refs).optional(),
    advisory: z.boolean().default(true),
  }),
});

/** A misspelt `inFlightRefs` must not read as "clean". */
function optionsOf<Options>(schema: z.ZodType<{ options: Options }>, call: object): Options {
  const { data, error } = schema.safeParse(call);
  if (data) return data.options;
  const field = error.issues[0]?.path.join(".");
  throw new DeconflictError("invalid_request", `${field}: ${error.issues[0]?.message}`, { field });
}

let started: Promise<Standalone> | undefined;

function standalone(): Promise<Standalone> {
  started ??= embeddedConfig().then((config) => new Standalone(config));
  return started;
}

/** An empty path, as from an unset variable, must not mean the current folder. */
const repoAt = (dir: string) => ({ name: basename(dir), path: dir && resolve(dir) });

/** The default runner, for a `gitRunner` to wrap. It keeps no git process, since each check's scratch folder is new. */
export const runGit: GitRunner = async ({ args, cwd, input }) => (await standalone()).run({ args, cwd, input });

/**
 * The merge gate: would `topicRef` land cleanly on `baseRef`, which is the base branch when undefined?
 * A ref or git failure is an `unknown` verdict.
 */
export async function validateProjectedMerge(
  repoDir: string,
  baseRef: string | undefined,
  topicRef: string,
  options: MergeOptions = {},
): Promise<GateVerdict> {
  const { logical = embeddedLogical(), gitRunner = runGit } = optionsOf(MergeCall, {
    repoDir,
    baseRef,
    topicRef,
    options,
  });
  const repo = repoAt(repoDir);
  return (await standalone()).gate(repo, { base_ref: baseRef, topic_ref: topicRef, logical }, gitRunner);
}

/** The early warning: would `topicRef` conflict with the base, or with work that lands first? */
export async function checkPredispatchConflict(
  repoDir: string,
  baseRef: string | undefined,
  topicRef: string,
  options: PredispatchOptions = {},
): Promise<PredispatchVerdict> {
  const call = { repoDir, baseRef, topicRef, options };
  const { inFlightRefs, advisory, logical = embeddedLogical(), gitRunner = runGit } = optionsOf(PredispatchCall, call);
  const repo = repoAt(repoDir);
  const request = { base_ref: baseRef, topic_ref: topicRef, in_flight_refs: inFlightRefs, advisory, logical };
  return (await standalone()).predispatch(repo, request, gitRunner);
}
