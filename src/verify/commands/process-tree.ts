import { readFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { paceOf } from "./pace.js";

const GIVE_UP_MS = 10_000;

interface Running {
  pid: number;
  parent: number;
  session: number;
  /** In ticks since the machine started. */
  startedAt: number;
}

/** Undefined for a process that has ended, and where there is no /proc. */
function inspect(pid: number): Running | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (fields[0] === "Z" && fields[17] === "1") return undefined;
    return { pid, parent: Number(fields[1]), session: Number(fields[3]), startedAt: Number(fields[19]) };
  } catch {
    return undefined;
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** All that the leader of a new session has started. */
export class ProcessTree {
  readonly #startedAt: number;

  constructor(
    private readonly leader: number,
    private readonly mark?: string,
  ) {
    this.#startedAt = inspect(leader)?.startedAt ?? Number.POSITIVE_INFINITY;
  }

  /**
   * Kills them, and waits until none can touch the workspace; false if one would not end. The first process of a
   * namespace is in the session, and ends only after all the others.
   */
  async end(): Promise<boolean> {
    const deadline = performance.now() + GIVE_UP_MS;
    // They are listed first, while parents still tell whose children they are.
    let members = await this.#members([]);
    kill(-this.leader);
    for (let wait = 1; members.length > 0; wait = Math.min(2 * wait, 100)) {
      if (performance.now() > deadline) return false;
      for (const { pid } of members) kill(pid);
      await sleep(wait);
      members = await this.#members(members);
    }
    return true;
  }

  async #members(known: Running[]): Promise<Running[]> {
    const pace = paceOf();
    const newer: Running[] = [];
    for (const name of await readdir("/proc").catch(() => [])) {
      await pace();
      const running = /^\d+$/.test(name) ? inspect(Number(name)) : undefined;
      if (running && running.startedAt >= this.#startedAt) newer.push(running);
    }
    const before = new Map(known.map(({ pid, startedAt }) => [pid, startedAt]));
    const members = new Map<number, Running>();
    for (const each of newer.sort((a, b) => a.startedAt - b.startedAt)) {
      const isKin = each.session === this.leader || members.has(each.parent) || before.get(each.pid) === each.startedAt;
      if (isKin || (await this.#isMarked(each.pid))) members.set(each.pid, each);
    }
    return [...members.values()];
  }

  /** A daemon has left both its session and its parent. */
  async #isMarked(pid: number): Promise<boolean> {
    if (this.mark === undefined) return false;
    return (await readFile(`/proc/${pid}/environ`).catch(() => undefined))?.includes(`${this.mark}\0`) === true;
  }
}
