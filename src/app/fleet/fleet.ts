import { requireRole } from "../../model/access.js";
import type { RepoSelector } from "../../model/check.js";
import type { Matrix, MatrixRequest, Plan, PlanRequest, Train, TrainRequest } from "../../model/fleet.js";
import type { Metrics } from "../metrics.js";
import type { Repos } from "../repos.js";
import { inspectMatrix } from "./matrix.js";
import type { FleetContext } from "./over-fleet.js";
import { inspectPlan } from "./plan.js";
import { inspectTrain } from "./train.js";

/** Answers about all the work at once. They store nothing, and each stops working when its `signal` is aborted. */
export class Fleet {
  constructor(
    private readonly repos: Repos,
    private readonly metrics: Metrics,
  ) {}

  matrix(request: MatrixRequest, signal: AbortSignal): Promise<Matrix> {
    return this.metrics.timed("matrix", async () => inspectMatrix(await this.#context(request, signal), request));
  }

  train(request: TrainRequest, signal: AbortSignal): Promise<Train> {
    if (request.verify) requireRole("agent", "running the verifiers");
    return this.metrics.timed("train", async () => inspectTrain(await this.#context(request, signal), request));
  }

  plan(request: PlanRequest, signal: AbortSignal): Promise<Plan> {
    return this.metrics.timed("plan", async () => inspectPlan(await this.#context(request, signal), request));
  }

  async #context(selector: RepoSelector, signal: AbortSignal): Promise<FleetContext> {
    const { runtime, worktree } = await this.repos.locate(selector);
    return { ...runtime.context(worktree), signal, giveWay: runtime.turns.bulk() };
  }
}
