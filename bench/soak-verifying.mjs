import { numbers } from "./soak-load.mjs";
import { killsWithin } from "./soak-round.mjs";
import { until } from "./soak-service.mjs";

/** Fails where a name is in both `left` and `right`. It lasts long enough to be killed. */
export const VERIFIER = 'sleep 0.1; for name in $(ls left); do test ! -e "right/$name" || exit 1; done';

/** Each has trees of its own, so that no earlier result answers it. */
function caseOf(index) {
  const [left, right] = [{ [`left/${index}`]: "\n" }, { [`right/${index}`]: "\n" }];
  const kind = ["passes", "fails", "passes", "passes", "fails", "culprits"][index % 6];
  const sides = { passes: [left], fails: [{ ...left, ...right }], culprits: [left, right] }[kind];
  const branches = sides.map((files, side) => ({ id: `verify${index}-${side}`, files }));
  return { kind, branches, refs: branches.map(({ id }) => `agent/${id}`) };
}

function isRight({ kind, refs, result }) {
  if (result?.status !== "done" || result.outcome !== (kind === "passes" ? "clean" : "conflict")) return false;
  if (kind !== "culprits") return result.passed === (kind === "passes");
  return result.culprits.length === 1 && result.culprits[0].refs.toSorted().join() === refs.join();
}

/** Verifications of one branch and searches for culprits, whose answers are known. */
export class Verifying {
  files = { "left/base": "\n" };
  #cases;
  #acknowledged = [];

  constructor(rounds) {
    this.#cases = numbers(rounds).map(caseOf);
    this.branches = this.#cases.flatMap(({ branches }) => branches);
  }

  run(round, isAimedAt) {
    return round.repeat((service) => this.#ask(service), { times: isAimedAt || round.below(4) === 0 ? 1 : 0 });
  }

  async #ask(service) {
    const { kind, refs } = this.#cases.shift();
    const [path, body] = kind === "culprits" ? ["/verifications", { refs }] : ["/verify", { topic_ref: refs[0] }];
    const { verification_id: id } = await service.send("POST", path, body, { Prefer: "respond-async" });
    this.#acknowledged.push({ id, kind, refs, at: Date.now() });
  }

  async audit({ service, ledger, kills }) {
    const isOpen = ({ status }) => status === "queued" || status === "running";
    await until(async () => !(await service.items("/verifications")).some(isOpen), 250);
    const events = await service.items("/history?type=verification.completed");
    const endsOf = (id) => events.filter(({ data }) => data.verification_id === id);
    const all = this.#acknowledged;
    for (const each of all) each.result = await service.send("GET", `/verifications/${each.id}`).catch(() => undefined);
    ledger.check("verifications done, with the right answer", all, isRight);
    ledger.check("verifications that ended exactly once", all, ({ id }) => endsOf(id).length === 1);
    const spans = all.map(({ id, at }) => [at, Date.parse(endsOf(id)[0]?.at)]);
    ledger.count("verifications acknowledged", all.length);
    ledger.count("kills with an acknowledged verification unfinished", killsWithin(kills, spans));
  }
}
