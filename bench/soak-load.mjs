const SIGNALS_A_ROUND = 2;
const CLAIMS_A_ROUND = 4;

export const numbers = (count) => Array.from({ length: count }, (_, index) => index);

/** Checks, claims, signals and resolutions at once, with a record of what the service acknowledged. */
export class MixedLoad {
  acknowledged = { checks: new Map(), claims: [], signals: [], blocks: new Map(), resolutions: [] };
  #sent = 0;
  #below;
  #ids;
  #signals;
  #claims;

  /** Pairs of branches clash in a file of their own, and a task waits for each pair. */
  constructor(rounds, below) {
    const pairs = numbers((rounds * SIGNALS_A_ROUND) / 2);
    this.branches = pairs.flatMap((pair) =>
      [`a${pair}`, `b${pair}`].map((id) => ({ id, files: { [`${pair}.txt`]: `${id}\n` } })),
    );
    this.files = Object.fromEntries(pairs.map((pair) => [`${pair}.txt`, "old\n"]));
    this.#below = below;
    this.#ids = this.branches.map(({ id }) => id);
    this.#claims = numbers(rounds * CLAIMS_A_ROUND).map((index) => `claim${index}`);
    this.tasks = [
      ...[...this.#ids, ...this.#claims].map((id) => ({ id })),
      ...pairs.map((pair) => ({ id: `next${pair}`, blocked_by: [`a${pair}`] })),
    ];
  }

  /** Takes its own among the repository's signals. */
  prepare({ signals }) {
    this.#signals = signals.filter(({ wp_id }) => this.#ids.includes(wp_id));
  }

  /** The load is light unless the kill is aimed at it, so that the other parts get the processor. */
  run(round, isAimedAt) {
    const pauseBelowMs = isAimedAt ? 60 : 500;
    const repeat = (step, times) => round.repeat((service) => step.call(this, service), { times, pauseBelowMs });
    this.#sent = 0;
    return Promise.all([
      ...[this.#gate, this.#predispatch, this.#resolve].map((step) => repeat(step)),
      repeat(this.#claim, CLAIMS_A_ROUND),
      repeat(this.#signal, isAimedAt ? SIGNALS_A_ROUND : 1),
    ]);
  }

  /** The round's last signal is on its way. */
  isBusy() {
    return this.#sent === SIGNALS_A_ROUND;
  }

  #anyRef() {
    return `agent/${this.#ids[this.#below(this.#ids.length)]}`;
  }

  async #check(service, path, request) {
    const { check_id, outcome, error } = await service.send("POST", path, request);
    if (outcome === "unknown") throw Object.assign(new Error(`${path} could not tell: ${error}`), { status: 200 });
    this.acknowledged.checks.set(check_id, outcome);
  }

  #gate(service) {
    return this.#check(service, "/merge-gate", { base_ref: "main", topic_ref: this.#anyRef() });
  }

  #predispatch(service) {
    return this.#check(service, "/predispatch", { topic_ref: this.#anyRef(), in_flight_refs: [this.#anyRef()] });
  }

  async #claim(service) {
    const id = this.#claims.shift();
    await service.send("POST", `/tasks/${id}/claim`, { owner: `owner-${id}`, files: [`claimed/${id}.txt`] });
    this.acknowledged.claims.push(id);
  }

  /** Only a signal that got no answer is sent again, so an acknowledged one that was lost stays lost. */
  async #signal(service) {
    this.#sent++;
    const headers = this.#below(2) ? { Prefer: "respond-async" } : {};
    const { scan_id } = await service.send("POST", "/completions", this.#signals[0], headers);
    this.acknowledged.signals.push({ scan_id, wp_id: this.#signals.shift().wp_id, at: Date.now() });
  }

  /** Notes the blocks, and lifts one. Those of every other pair are left standing. */
  async #resolve(service) {
    const blocks = await service.items("/blocks");
    for (const { wp_id, blocking_conflict_id } of blocks) this.acknowledged.blocks.set(wp_id, blocking_conflict_id);
    const id = blocks.find(({ wp_id }) => /[02468]$/.test(wp_id))?.blocking_conflict_id;
    if (!id) return;
    await service.send("POST", `/conflicts/${id}/resolve`, { actor: "soak", resolution: "accepted", note: id });
    this.acknowledged.resolutions.push(id);
  }
}
