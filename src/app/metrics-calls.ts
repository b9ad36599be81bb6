import { Checks } from "./checks.js";
import { Fleet } from "./fleet.js";
import type { Metrics } from "./metrics.js";

/** Checks whose verdicts are counted and timed, whichever way the request came in. */
export class MeasuredChecks extends Checks {
  constructor(
    private readonly metrics: Metrics,
    ...rest: ConstructorParameters<typeof Checks>
  ) {
    super(...rest);
  }

  override gate(...args: Parameters<Checks["gate"]>) {
    return this.metrics.judged("merge_gate", () => super.gate(...args));
  }

  override predispatch(...args: Parameters<Checks["predispatch"]>) {
    return this.metrics.judged("predispatch", () => super.predispatch(...args));
  }
}

export class MeasuredFleet extends Fleet {
  constructor(
    private readonly metrics: Metrics,
    ...rest: ConstructorParameters<typeof Fleet>
  ) {
    super(...rest);
  }

  override matrix(...args: Parameters<Fleet["matrix"]>) {
    return this.metrics.timed("matrix", () => super.matrix(...args));
  }

  override train(...args: Parameters<Fleet["train"]>) {
    return this.metrics.timed("train", () => super.train(...args));
  }

  override plan(...args: Parameters<Fleet["plan"]>) {
    return this.metrics.timed("plan", () => super.plan(...args));
  }
}
