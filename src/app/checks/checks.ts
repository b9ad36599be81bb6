import type {
  CheckKind,
  CheckRecord,
  GateRequest,
  GateVerdict,
  PredispatchRequest,
  PredispatchVerdict,
  RepoSelector,
} from "../../model/check.js";
import type { Metrics } from "../metrics.js";
import type { Repos } from "../repos.js";
import type { RepoRuntime } from "../runtime.js";
import type { CheckLog } from "./check-log.js";
import type { Inspected } from "./context.js";
import { inspectGate } from "./gate.js";
import { inspectPredispatch } from "./predispatch.js";

/** Runs checks and keeps their record. */
export class Checks {
  constructor(private readonly deps: { repos: Repos; log: CheckLog; metrics: Metrics; gitVersion: string }) {}

  gate(request: GateRequest): Promise<GateVerdict> {
    return this.deps.metrics.judged("merge_gate", async () => {
      const { runtime, worktree } = await this.deps.repos.locate(request);
      const inspected = await inspectGate(runtime.context(worktree), request);
      return { ...inspected.verdict, check_id: this.#save(runtime, "merge_gate", inspected) };
    });
  }

  predispatch(request: PredispatchRequest): Promise<PredispatchVerdict> {
    return this.deps.metrics.judged("predispatch", async () => {
      const { runtime, worktree } = await this.deps.repos.locate(request);
      const inspected = await runtime.turns.take(() => inspectPredispatch(runtime.context(worktree), request));
      const { coverage } = inspected.verdict;
      runtime.follower.expect({
        base: request.base_ref,
        refs: request.in_flight_refs,
        readsNames: coverage.levels.includes("names"),
      });
      return { ...inspected.verdict, check_id: this.#save(runtime, "predispatch", inspected) };
    });
  }

  get(checkId: string): CheckRecord {
    return this.deps.log.get(checkId);
  }

  #save(
    runtime: RepoRuntime,
    kind: CheckKind,
    inspected: Inspected<GateVerdict> | Inspected<PredispatchVerdict>,
  ): string {
    const { repo: _name, ...request } = inspected.request as RepoSelector;
    const { log, gitVersion } = this.deps;
    const { checkId, conflictIds } = log.save({ ...inspected, repo: runtime.name, kind, request, gitVersion });
    runtime.follower.conflictsStored(conflictIds);
    return checkId;
  }
}
