import type {
  CheckKind,
  CheckRecord,
  GateRequest,
  GateVerdict,
  PredispatchRequest,
  PredispatchVerdict,
} from "../model/check.js";
import type { CheckLog } from "./check-log.js";
import { inspectGate } from "./gate.js";
import type { Inspected } from "./inspection.js";
import { inspectPredispatch } from "./predispatch.js";
import type { Repos } from "./repos.js";
import type { ServedRepo } from "./served-repo.js";
import type { Watcher } from "./watcher.js";

/** Runs checks and keeps their record. */
export class Checks {
  constructor(
    private readonly deps: { repos: Repos; log: CheckLog; watchers: Map<ServedRepo, Watcher>; gitVersion: string },
  ) {}

  async gate(request: GateRequest): Promise<GateVerdict> {
    const selection = await this.deps.repos.locate(request);
    const watcher = this.deps.watchers.get(selection.repo);
    const inspected = await inspectGate(selection, request, (view, ref) => watcher?.catchUp(view, ref));
    return { ...inspected.verdict, check_id: this.#save(selection.repo, "merge_gate", request, inspected) };
  }

  async predispatch(request: PredispatchRequest): Promise<PredispatchVerdict> {
    const selection = await this.deps.repos.locate(request);
    const watcher = this.deps.watchers.get(selection.repo);
    const inspected = await inspectPredispatch(selection, request, (view, ref) => watcher?.catchUp(view, ref));
    watcher?.remember({ base: inspected.verdict.base_ref, refs: request.in_flight_refs ?? [] });
    return { ...inspected.verdict, check_id: this.#save(selection.repo, "predispatch", request, inspected) };
  }

  get(checkId: string): CheckRecord {
    return this.deps.log.get(checkId);
  }

  #save(
    repo: ServedRepo,
    kind: CheckKind,
    { repo: _name, ...request }: GateRequest | PredispatchRequest,
    inspected: Inspected<GateVerdict> | Inspected<PredispatchVerdict>,
  ): string {
    const checkId = this.deps.log.save({
      ...inspected,
      repo: repo.name,
      kind,
      request,
      gitVersion: this.deps.gitVersion,
    });
    if (inspected.sightings.length > 0) this.deps.watchers.get(repo)?.conflictsStored();
    return checkId;
  }
}
