import type {
  CheckKind,
  CheckRecord,
  GateRequest,
  GateVerdict,
  PredispatchRequest,
  PredispatchVerdict,
  RepoSelector,
} from "../model/check.js";
import type { Store } from "../store/store.js";
import type { CheckLog } from "./check-log.js";
import { inspectGate } from "./gate.js";
import type { CheckContext, Inspected } from "./inspection.js";
import { inspectPredispatch } from "./predispatch.js";
import type { Repos } from "./repos.js";
import { completedInFlight } from "./scan/standing.js";
import type { ServedRepo } from "./served-repo.js";
import type { TaskBoard } from "./task-board.js";
import type { Watcher } from "./watcher.js";

/** Runs checks and keeps their record. */
export class Checks {
  constructor(
    private readonly deps: {
      repos: Repos;
      store: Store;
      log: CheckLog;
      watchers: Map<ServedRepo, Watcher>;
      boards: Map<string, TaskBoard>;
      gitVersion: string;
    },
  ) {}

  async gate(request: GateRequest): Promise<GateVerdict> {
    const context = await this.contextOf(request);
    const inspected = await inspectGate(context, request);
    return { ...inspected.verdict, check_id: this.#save(context.repo, "merge_gate", request, inspected) };
  }

  async predispatch(request: PredispatchRequest): Promise<PredispatchVerdict> {
    const context = await this.contextOf(request);
    const inspected = await inspectPredispatch(context, request);
    this.deps.watchers.get(context.repo)?.remember({
      base: inspected.verdict.base_ref,
      refs: request.in_flight_refs,
      logical: request.logical !== "off",
    });
    return { ...inspected.verdict, check_id: this.#save(context.repo, "predispatch", request, inspected) };
  }

  get(checkId: string): CheckRecord {
    return this.deps.log.get(checkId);
  }

  /** What a check of that repository knows besides its request. */
  async contextOf(selector: RepoSelector): Promise<CheckContext> {
    const selection = await this.deps.repos.locate(selector);
    const watcher = this.deps.watchers.get(selection.repo);
    const board = this.deps.boards.get(selection.repo.name) as TaskBoard;
    return {
      ...selection,
      tasks: board.tasks,
      completed: (view) => completedInFlight(this.deps.store, board, view),
      obstaclesOf: (taskId) => board.obstaclesOf(taskId),
      afterCompare: (view, ref) => watcher?.catchUp(view, ref),
    };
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
