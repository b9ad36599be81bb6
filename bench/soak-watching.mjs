import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { numbers } from "./soak-load.mjs";
import { until } from "./soak-service.mjs";
import { git } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

const PAIRS = 2;

/** Pairs of a worktree and a watched branch, which come to clash and cease to, by saves and by moves of the branch. */
export class Watching {
  #pairs = numbers(PAIRS).map((id) => ({ id, file: `watched${id}.txt`, isSaved: false, isMoved: false }));
  files = Object.fromEntries(this.#pairs.map(({ file }) => [file, "old\n"]));
  branches = this.#pairs.flatMap(({ id, file }) => [
    { id: `clash${id}`, files: { [file]: "from the branch\n" } },
    { id: `apart${id}`, files: { [`apart${id}.txt`]: "from the branch\n" } },
  ]);
  #seen = new Set();
  #open = [];
  #hasChanged = false;
  #path;

  prepare({ path }) {
    this.#path = path;
    for (const pair of this.#pairs) {
      pair.folder = scratchDir("worktree");
      git(path, ["worktree", "add", "--quiet", "-b", `desk/${pair.id}`, pair.folder, "main"]);
      git(path, ["branch", `watched/${pair.id}`, `agent/apart${pair.id}`]);
    }
  }

  /** A kill that is aimed here follows a change made once the service has caught up. Other rounds change as it starts. */
  async run(round, isAimedAt) {
    this.#hasChanged = false;
    const reading = round.repeat((service) => this.#read(service), { pauseBelowMs: 300 });
    if (isAimedAt) await round.waitFor(() => round.isOver || this.#isCaughtUp());
    if (isAimedAt || round.below(3) === 0) this.#change(round.below);
    await reading;
  }

  isBusy() {
    return this.#hasChanged;
  }

  atKill(ledger) {
    ledger.count("kills with a watched change not yet listed", !this.#isCaughtUp());
  }

  /** Starts or ends one pair's clash. */
  #change(below) {
    const pair = this.#pairs[below(PAIRS)];
    const clashes = !(pair.isSaved && pair.isMoved);
    const isSaved = clashes || below(2) === 0;
    const isMoved = clashes || !isSaved;
    if (isSaved !== pair.isSaved)
      writeFileSync(join(pair.folder, pair.file), isSaved ? "from the worktree\n" : "old\n");
    git(this.#path, ["update-ref", `refs/heads/watched/${pair.id}`, `agent/${isMoved ? "clash" : "apart"}${pair.id}`]);
    Object.assign(pair, { isSaved, isMoved });
    this.#hasChanged = true;
  }

  async #read(service) {
    this.#open = await service.items("/conflicts?source=watch");
    for (const { conflict_id } of this.#open) this.#seen.add(conflict_id);
  }

  #isListedRightly({ file, isSaved, isMoved }) {
    return this.#open.filter(({ files }) => files.includes(file)).length === Number(isSaved && isMoved);
  }

  #isCaughtUp() {
    return this.#pairs.every((pair) => this.#isListedRightly(pair));
  }

  async audit({ service, ledger }) {
    await until(() => this.#read(service).then(() => this.#isCaughtUp()));
    ledger.check("watched pairs that stand as their files do", this.#pairs, (pair) => this.#isListedRightly(pair));
    const stored = await service.items("/conflicts?status=all");
    ledger.check("watched conflicts kept", [...this.#seen], (id) =>
      stored.some(({ conflict_id }) => conflict_id === id),
    );
    const lives = [];
    for (const { file } of this.#pairs) {
      const events = await service.items(`/history?file=${file}`);
      const turns = events.filter(({ type }) => type === "conflict.detected" || type === "conflict.cleared");
      lives.push(turns.map(({ type, conflict_id }) => ({ type, conflict_id })));
      for (const { type } of turns) ledger.count(`watched conflicts ${type.split(".")[1]}`);
    }
    ledger.check("watched pairs with one id, opened and ended in turn", lives, (turns) => {
      return turns.every(
        ({ type, conflict_id }, at) => conflict_id === turns[0].conflict_id && type !== turns[at - 1]?.type,
      );
    });
  }
}
