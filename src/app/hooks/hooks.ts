import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../../base/canonical.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { FileEdit } from "../../model/edit.js";
import { failed } from "../../model/errors.js";
import type { HookAnswer, HookCall } from "../../model/hook.js";
import type { Log, ServiceSettings } from "../../model/settings.js";
import type { ResultCache } from "../../verify/runs.js";
import type { Repos } from "../repos.js";
import type { AgentPlace, Notice } from "./notices.js";
import { collisionsOfEdits, leasesOver, openCollisions } from "./notices.js";
import { wordNotices, wordRefusal } from "./wording.js";

const TOLD_KEPT = 1000;
const SHOWN = 5;

const SILENCE: HookAnswer = { text: "", deny: false };

interface Deps {
  repos: Repos;
  ledger: ConflictLedger;
  /** Holds what each session has been told. */
  memory: ResultCache;
  settings: Pick<ServiceSettings, "hookMode" | "hookTimeoutMs">;
  log: Log;
}

/** Tells an agent, at its client's hooks, of collisions that it has not heard of. It stores no check. */
export class Hooks {
  constructor(private readonly deps: Deps) {}

  /** It says nothing when it cannot tell, or not in time. */
  async answer(call: HookCall): Promise<HookAnswer> {
    const over = new AbortController();
    const answering = this.#answer(call, over.signal).catch((err) => {
      // An edit that does not apply is the client's to refuse.
      if (!failed(err)) this.deps.log.error({ err }, "cannot answer a hook");
      return SILENCE;
    });
    const late = sleep(this.deps.settings.hookTimeoutMs, SILENCE, over).catch(() => SILENCE);
    return Promise.race([answering, late]).finally(() => over.abort());
  }

  async #answer(call: HookCall, over: AbortSignal): Promise<HookAnswer> {
    const { moment, session_id, cwd, edits: given } = call;
    const paths = await Promise.all(given.map(({ path }) => realPlace(resolve(cwd, path))));
    const place = await this.#workplace(call, paths[0]);
    if (!place || (moment === "before_edit" && given.length === 0)) return SILENCE;
    const root = `${place.worktree}/`;
    const edits = given.flatMap((edit, index): FileEdit[] =>
      paths[index]?.startsWith(root) ? [{ ...edit, path: paths[index].slice(root.length) }] : [],
    );
    if (moment === "before_edit" && this.deps.settings.hookMode === "deny") {
      const leased = await leasesOver(
        place,
        edits.map(({ path }) => path),
      );
      if (leased.length > 0) return { text: wordRefusal(leased), deny: true };
    }
    const { notices, isComplete } = await (moment === "before_edit"
      ? collisionsOfEdits(place, edits)
      : openCollisions(place, this.deps.ledger));
    if (over.aborted) return SILENCE;

    const memoryKey = `told ${digestOf([place.runtime.name, place.worktree, session_id])}`;
    const before = this.deps.memory.get(memoryKey) ?? "[]";
    // A collision that has ended is news if it comes back.
    const present = new Set(notices.flatMap(({ keys }) => keys));
    const told = new Set(
      (JSON.parse(before) as string[]).filter((key) => !isComplete || present.has(key.split(" ")[0] ?? "")),
    );
    const keysOf = ({ keys, detail }: Notice) =>
      keys.map((key) => (moment === "stop" ? `${key} stop` : detail ? `${key} ${detail}` : key));
    const wanted =
      moment === "stop"
        ? notices.filter(({ finding }) => finding.severity === "high" && finding.rule !== "blocked")
        : notices;
    const fresh = wanted.filter((notice) => keysOf(notice).some((key) => !told.has(key)));
    const shown = fresh.slice(0, SHOWN);
    for (const key of shown.flatMap((notice) => [...notice.keys, ...keysOf(notice)])) told.add(key);
    const after = JSON.stringify([...told].slice(-TOLD_KEPT));
    if (after !== before) this.deps.memory.set(memoryKey, after);
    const pullsOf = (refs: string[]) => this.deps.ledger.ids.pullsOf(place.runtime.name, refs);
    return { text: wordNotices(moment, shown, fresh.length - shown.length, pullsOf), deny: false };
  }

  /** An agent that was started outside the linked worktrees works where it last edited a file. */
  async #workplace({ session_id, cwd }: HookCall, edited: string | undefined): Promise<AgentPlace | undefined> {
    const { memory } = this.deps;
    const places = this.#places();
    const placeOf = (path: string) => places.find(({ worktree }) => `${path}/`.startsWith(`${worktree}/`));
    const home = placeOf(await realPlace(resolve(cwd)));
    const target = edited === undefined ? undefined : placeOf(edited);
    const isAtHome = home && !(await isMainWorktree(home.worktree));
    if (isAtHome) return edited === undefined ? home : target;
    const key = `edited ${digestOf([session_id, home?.worktree ?? cwd])}`;
    const last = memory.get(key);
    if (edited === undefined) return (last && placeOf(last)) || home;
    if (target && target.worktree !== last) memory.set(key, target.worktree);
    return target;
  }

  /** Every work tree that is served, the innermost first. */
  #places(): AgentPlace[] {
    return this.deps.repos.all
      .filter(({ repo }) => !repo.remote)
      .flatMap((runtime) => runtime.repo.git?.worktreeFolders().map((worktree) => ({ runtime, worktree })) ?? [])
      .sort((a, b) => b.worktree.length - a.worktree.length);
  }
}

function isMainWorktree(root: string): Promise<boolean> {
  return stat(join(root, ".git")).then(
    (found) => found.isDirectory(),
    () => false,
  );
}

/** A path without links, also one that does not exist yet. */
async function realPlace(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPlace(dirname(path)), basename(path)),
  );
}
