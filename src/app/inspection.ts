import { zip } from "../base/collections.js";
import { hasLanded } from "../git/landed.js";
import type { Landing } from "../git/projector.js";
import type { View } from "../git/repository.js";
import type { RefRequest } from "../git/resolve.js";
import type { Comparison, Pairing } from "../judge/compare.js";
import type { Party } from "../judge/party.js";
import type { LogicalMode } from "../model/check.js";
import type { Side, Sighting } from "../model/conflict.js";
import { type Attempt, asDeconflictError, type DeconflictError, failed } from "../model/errors.js";
import type { Finding, Warning } from "../model/finding.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Selection } from "./repos.js";
import { isWorktree } from "./worktree-party.js";

/** A finished check, before it is stored. */
export interface Inspected<Verdict> {
  verdict: Omit<Verdict, "check_id">;
  /** The commit that each name stood for. */
  resolved: Record<string, string>;
  /** While this stays the same, asking again is polling. */
  fingerprint: unknown;
  taskIds: string[];
  sightings: Sighting[];
}

/** Called when a named candidate has been compared, while the view is still open. */
export type AfterCompare = (view: View, ref: string) => Promise<void> | undefined;

/** What a check knows besides its request. */
export interface CheckContext extends Selection {
  tasks: TaskSet;
  /** Completed work that has neither landed nor gone. */
  completed?(view: View): Promise<Party[]>;
  /** The `blocked` findings of a task. */
  obstaclesOf?(taskId: string): Finding[];
  afterCompare?: AfterCompare;
}

/** What a check gathers on its way: commits, warnings and errors. */
export class Inspection {
  readonly warnings: Warning[] = [];
  readonly sightings: Sighting[] = [];
  readonly #resolved = new Map<string, string>();
  #firstError: { error: DeconflictError; ref: string } | undefined;

  constructor(private readonly afterCompare?: AfterCompare) {}

  get resolved(): Record<string, string> {
    return Object.fromEntries(this.#resolved);
  }

  /** The verdict's fields for the first error. */
  get failure(): { error: string; error_code: string } {
    return { error: this.#firstError?.error.explanation ?? "", error_code: this.#firstError?.error.code ?? "" };
  }

  /** The in-flight ref behind the first error, if one was. */
  get failedRef(): string {
    return this.#firstError?.ref ?? "";
  }

  fail(thrown: unknown, inFlightRef = ""): void {
    const error = asDeconflictError(thrown);
    this.#firstError ??= { error, ref: inFlightRef };
    this.warn(error.code, error.explanation);
  }

  /** An analysis that did not finish is an error only where its findings would have counted. */
  noteAnalysis({ analysisError }: Pick<Comparison, "analysisError">, logical: LogicalMode): void {
    if (analysisError && logical === "block") this.fail(analysisError);
    else if (analysisError) this.warn(analysisError.code, analysisError.explanation);
  }

  warn(code: string, message: string): void {
    this.warnings.push({ code, message });
  }

  /** Records a commit that was not found by its name. */
  note({ label, commit }: Party): void {
    this.#resolved.set(label ?? commit.sha, commit.sha);
  }

  async resolve(view: View, requests: RefRequest[]): Promise<Attempt<Party>[]> {
    const parties = await view.resolve(requests);
    for (const party of parties) {
      if (failed(party) || this.#resolved.has(party.name)) continue;
      this.#resolved.set(party.name, party.commit.sha);
      this.warnings.push(...(party.warnings ?? []));
    }
    return parties;
  }

  /** Keeps the findings that can be followed up: those between named refs, neither of which has landed. */
  async sight(view: View, base: Party, candidate: Party, pairings: Pairing[]): Promise<void> {
    if (isWorktree(base) || isWorktree(candidate)) return;
    if (candidate.label) await this.afterCompare?.(view, candidate.label);
    const named = pairings.filter(
      ({ other, findings }) => findings.length > 0 && other.label && candidate.label && !isWorktree(other),
    );
    if (named.length === 0) return;
    const landed = await landedAmong(view, base, [
      candidate,
      ...named.map(({ other }) => other).filter((other) => other !== base),
    ]);
    if (landed.has(candidate)) return;
    for (const { other, findings } of named.filter((pairing) => !landed.has(pairing.other))) {
      const sides: [Side, Side] = [sideOf(other), sideOf(candidate)];
      const refs = sides.map(({ ref }) => ref);
      this.sightings.push(
        ...findings.map((finding) => ({ finding: { ...finding, refs }, subject: { base: sideOf(base), sides } })),
      );
    }
  }
}

export async function landedAmong({ engine }: View, base: Party, parties: Party[]): Promise<Set<Party>> {
  const landings = await engine.projector.land(
    base.commit,
    parties.map(({ commit }) => commit),
  );
  const usable = zip(parties, landings).filter((entry): entry is [Party, Landing] => !failed(entry[1]));
  const landed = await hasLanded(
    engine,
    usable.map(([, landing]) => landing),
  );
  return new Set(usable.filter((_, index) => landed[index]).map(([party]) => party));
}

function sideOf({ label, commit, taskId, agent }: Party): Side {
  return { ref: label ?? commit.sha, sha: commit.sha, ...(taskId && { task_id: taskId }), ...(agent && { agent }) };
}
