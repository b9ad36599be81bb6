import { join } from "node:path";
import { seededDice } from "./dice.mjs";
import { diff } from "./diff.mjs";
import { History } from "./history.mjs";
import { normalise } from "./normalise.mjs";
import { completion, putTasks, REQUESTS } from "./requests.mjs";
import { Service } from "./service.mjs";
import { readState, readWhole, settle } from "./state.mjs";

/** How often a difference in the stored state is waited out, in case one service is only slower. */
const SECOND_LOOKS = 3;

/** One seed: the earlier build and the working tree serve one repository, and get the same requests. */
export class Run {
  step = 0;
  /** The old service's conflicts, for requests to name. */
  conflicts = [];
  startedAt = Date.now();
  #action = "start";
  #lastSeqs = [0, 0];
  #divergedAt;

  constructor(seed, folder, { oldCheckout, newCheckout, report, options }) {
    Object.assign(this, { seed, report, options, dice: seededDice(seed) });
    this.history = new History(folder, this.dice);
    const flags = ["--repo", this.history.dir, "--commit-wait=0s", `--auto-clear=${seed % 3 === 0}`];
    const newFlags = [...flags, ...options.flag];
    this.old = new Service(oldCheckout, join(folder, "old"), flags);
    this.services = [this.old, new Service(newCheckout, join(folder, "new"), newFlags)];
    this.upgraded = new Service(newCheckout, this.old.dataDir, newFlags);
  }

  /** Returns the step at which the stored state diverged, if it did. */
  async play() {
    try {
      await this.#each((service) => service.start());
      while (this.step < this.options.steps && (!this.#divergedAt || this.options.keepGoing)) {
        this.step++;
        await this.#takeStep();
      }
      await this.#upgrade();
    } catch (error) {
      this.#note("run", [{ kind: "failure", path: "", now: `${error.message} ${error.cause ?? ""}` }]);
    } finally {
      await Promise.all([...this.services, this.upgraded].map((service) => service.stop()));
    }
    return this.#divergedAt;
  }

  #each(work) {
    return Promise.all(this.services.map(work));
  }

  #begin(action) {
    this.#action = action;
    if (this.options.verbose) console.log(`seed ${this.seed} step ${this.step}: ${action}`);
  }

  #note(subject, differences) {
    const { seed, step } = this;
    this.report.add(subject, differences, { seed, step, action: this.#action, after: this.#divergedAt });
  }

  #takeStep() {
    if (this.step === 1) return this.#request(putTasks(this));
    return this.dice.weighted([
      [38, () => this.#request(this.dice.weighted(REQUESTS)(this))],
      [7, () => this.#move(() => Array.from({ length: 1 + this.dice.below(3) }, () => this.history.move()).join("; "))],
      [5, () => this.#commitAndComplete()],
      [1, () => this.#restart()],
    ])();
  }

  /** The services are paused, or one of them could poll in the middle of a rebase. */
  async #move(moves) {
    for (const service of this.services) service.pause();
    this.#begin(moves());
    for (const service of this.services) service.resume();
    await this.#compareState();
  }

  async #commitAndComplete() {
    const branch = this.dice.pick(["main", ...this.history.branches], 1.5);
    await this.#move(() => this.history.commit(branch));
    if (this.#divergedAt && !this.options.keepGoing) return;
    await this.#request(completion(this, this.history.commits.at(-1)));
  }

  async #restart() {
    this.#begin("restart");
    await this.#each((service) => service.stop().then(() => service.start()));
    await this.#compareState();
  }

  async #request([method, path, body]) {
    this.#begin(`${method} ${path} ${JSON.stringify(body) ?? ""}`);
    const answers = await this.#each(async (service) => {
      const answer = await service.send(method, path, body);
      const record = answer.check_id ? await service.send("GET", `/checks/${answer.check_id}`) : {};
      // The record's verdict is the answer again.
      return normalise({ answer, record: { ...record, verdict: undefined } }, service);
    });
    const [old, now] = answers;
    const route = `${method} ${path.replace(/^(\/\w+)\/[^/]+/, "$1/{id}")}`;
    this.report.count(route, old.answer);
    this.#note(route, diff(old.answer, now.answer));
    this.#note("GET /checks/{id}", diff(old.record, now.record));
    await this.#compareState({ mayBeIdle: true });
  }

  async #look() {
    const states = await this.#each((service, index) => readState(service, this.#lastSeqs[index]));
    const differences = diff(...states.map(({ stored }, index) => normalise(stored, this.services[index])));
    return { states, differences, real: differences.filter((found) => this.report.counts("stored", found)) };
  }

  async #compareState({ mayBeIdle = false } = {}) {
    const wait = () => this.#each((service) => settle(service, this.options.settle));
    let look = mayBeIdle ? await this.#look() : undefined;
    // A request that stored nothing but its own record starts no background work.
    const isRecord = ({ type, data }) => type.startsWith("check.") && !data.conflict_ids?.length;
    if (!look?.states.every(({ stored }) => stored.events.every(isRecord))) {
      await wait();
      look = await this.#look();
    }
    for (let round = 0; round < SECOND_LOOKS && look.real.length > 0 && !this.#divergedAt; round++) {
      await wait();
      look = await this.#look();
    }
    this.#note("stored", look.differences);
    // Each step has its own events, so a difference in those alone does not carry over.
    if (look.real.some(({ path }) => !path.startsWith(".events"))) this.#divergedAt ??= this.step;
    this.#lastSeqs = look.states.map(({ lastSeq }) => lastSeq);
    this.conflicts = look.states[0].stored.conflicts;
    this.report.countEvents(look.states[0].stored.events);
  }

  /** The working tree must serve the old data folder whole. It is read at once, before any poll changes it. */
  async #upgrade() {
    this.#begin("open the old data folder with the working tree");
    const before = await readWhole(this.old);
    await this.#each((service) => service.stop());
    await this.upgraded.start();
    const after = await readWhole(this.upgraded);
    // It may add events of its own, which moves the head of the chain.
    after.history.items.splice(before.history.items.length);
    const [old, now] = [before, after].map((whole) => ({ ...whole, verify: { ok: whole.verify.ok } }));
    const differences = diff({ ...old, verify: { ok: true } }, now).filter(({ path }) => !path.endsWith(".last_seen"));
    this.report.add("upgraded", differences, { seed: this.seed, step: this.step, action: this.#action });
  }
}
