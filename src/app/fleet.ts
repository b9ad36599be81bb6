import type { RepoSelector } from "../model/check.js";
import type { Matrix, MatrixRequest, Plan, PlanRequest, Train, TrainRequest } from "../model/fleet.js";
import { inspectMatrix } from "./fleet/matrix.js";
import { inspectPlan } from "./fleet/plan.js";
import { inspectTrain } from "./fleet/train.js";
import type { CheckContext } from "./inspection.js";

/** Answers about all the work at once. They store nothing, and each stops working when its `signal` is aborted. */
export class Fleet {
  constructor(private readonly contextOf: (selector: RepoSelector) => Promise<CheckContext>) {}

  async matrix(request: MatrixRequest, signal: AbortSignal): Promise<Matrix> {
    return inspectMatrix({ ...(await this.contextOf(request)), signal }, request);
  }

  async train(request: TrainRequest, signal: AbortSignal): Promise<Train> {
    return inspectTrain({ ...(await this.contextOf(request)), signal }, request);
  }

  async plan(request: PlanRequest, signal: AbortSignal): Promise<Plan> {
    return inspectPlan({ ...(await this.contextOf(request)), signal }, request);
  }
}
