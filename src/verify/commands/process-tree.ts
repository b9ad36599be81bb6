import { readFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "../../base/collections.js";
import { paceOf } from "./pace.js";

const GIVE_UP_MS = 10_000;
const LOADING = { looks: 100, apartMs: 10 };

interface Running {
  pid: number;
  parent: number;
  session: number;
  /** In ticks since the machine started. */
  startedAt: number;
  /** It is swapping its program, and has no environment to read yet. */
  isLoading: boolean;
}

/** Undefined for a process that has ended, and where there is no /proc. */
function inspect(pid: number): Running | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (fields[0] === "Z" && fields[17] === "1") return undefined;
    const isLoading = fields[20] !== "0" && fields[48] === "0";
    return { pid, parent: Number(fields[1]), session: Number(fields[3]), startedAt: Number(fields[19]), isLoading };
  } catch {
    return undefined;
  }
}

function send(signal: "SIGSTOP" | "SIGKILL", pid: number): void {
  try {
    process.kill(pid, signal);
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
    let members = await this.#freeze(deadline);
    send("SIGKILL", -this.leader);
    for (let wait = 1; members.length > 0; wait = Math.min(2 * wait, 100)) {
      for (const { pid } of members) send("SIGKILL", pid);
      if (performance.now() > deadline) return false;
      await sleep(wait);
      members = await this.#members(members);
    }
    return true;
  }

  /** Only a living parent tells whose child a process is, so all are stopped and listed before the first is killed. */
  async #freeze(deadline: number): Promise<Running[]> {
    send("SIGSTOP", -this.leader);
    const stopped = new Set<number>();
    for (let members: Running[] = []; ; ) {
      members = await this.#members(members);
      const moving = members.filter(({ pid }) => !stopped.has(pid));
      if (moving.length === 0 || performance.now() > deadline) return members;
      for (const { pid } of moving) {
        send("SIGSTOP", pid);
        stopped.add(pid);
      }
    }
  }

  async #members(known: Running[]): Promise<Running[]> {
    const pace = paceOf();
    const before = new Map(known.map(({ pid, startedAt }) => [pid, startedAt]));
    const members = new Set<Running>();
    const newer: Running[] = [];
    for (const name of await readdir("/proc").catch(() => [])) {
      await pace();
      const each = /^\d+$/.test(name) ? inspect(Number(name)) : undefined;
      if (!each || each.startedAt < this.#startedAt) continue;
      newer.push(each);
      const isKin = each.session === this.leader || before.get(each.pid) === each.startedAt;
      if (isKin || (await this.#isMarked(each))) members.add(each);
    }
    const children = groupBy(newer, ({ parent }) => parent);
    for (const { pid } of members) for (const child of children.get(pid) ?? []) members.add(child);
    return [...members];
  }

  /** A daemon has left both its session and its parent. */
  async #isMarked({ pid }: Running): Promise<boolean> {
    if (this.mark === undefined) return false;
    const read = () => readFile(`/proc/${pid}/environ`).catch(() => undefined);
    let environment = await read();
    for (let look = 0; environment?.length === 0 && look < LOADING.looks; look++) {
      const isLoading = inspect(pid)?.isLoading;
      if (isLoading) await sleep(LOADING.apartMs);
      environment = await read();
      if (!isLoading) break;
    }
    return environment?.includes(`${this.mark}\0`) === true;
  }
}
