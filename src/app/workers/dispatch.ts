import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DeconflictError } from "../../model/errors.js";
import type { QueueAddress, RunLease, RunTree, TakenRun } from "../../model/run.js";
import type { CommandVerifier, RunResult } from "../../model/verifier.js";
import { VERSION } from "../../model/version.js";
import type { TreeFiles } from "../../verify/job.js";
import type { RunQueue } from "../../verify/queue.js";

/** A worker that has not been heard from for this long has lost its run. */
const LEASE_MS = 20_000;
const SUBMODULE = "160000";

/** Random, so that services can share a Redis, and kept, so that a restart finds and removes its old jobs. */
async function queueNameIn(dataDir: string): Promise<string> {
  const file = join(dataDir, "deconflict.queue");
  const kept = await readFile(file, "utf8").catch(() => "");
  if (/^runs-[\da-f-]{36}$/.test(kept)) return kept;
  const name = `runs-${randomUUID()}`;
  // On a full disk the name lasts until the next start, and workers follow the change.
  await writeFile(file, name).catch(() => undefined);
  return name;
}

function notHeld(): DeconflictError {
  return new DeconflictError("not_found", "no worker holds such a run: it is finished, lost or no longer wanted");
}

/** The service's side of its dealings with workers. */
export class Dispatch {
  #queue: string | undefined;
  readonly #blobIds = new WeakMap<TreeFiles, Set<string>>();

  constructor(
    private readonly runs: RunQueue<CommandVerifier>,
    private readonly dataDir: string,
    private readonly leaseMs = LEASE_MS,
  ) {}

  /** Returns the name of the queue. `onOffer` is told whenever `waiting` has gained a run or a priority. */
  async open(onOffer: () => void): Promise<string> {
    this.runs.onOffer = onOffer;
    this.#queue = await queueNameIn(this.dataDir);
    return this.#queue;
  }

  address(): QueueAddress {
    if (this.#queue) return { queue: this.#queue, version: VERSION };
    throw new DeconflictError("not_found", "this service offers no runs to workers", {
      hint: "it needs a redis_url and a verifier with a command",
    });
  }

  waiting(): { id: string; priority: number }[] {
    return this.runs.waiting();
  }

  take(runId: string): TakenRun {
    const job = this.runs.take(runId, this.leaseMs);
    if (!job) throw new DeconflictError("not_found", "no such run is waiting: it is taken or no longer wanted");
    return { repo: job.repo, verifier: job.verifier, tree_sha: job.tree.id, lease_ms: this.leaseMs };
  }

  renew(runId: string): RunLease {
    this.#treeOf(runId);
    return { lease_ms: this.leaseMs };
  }

  giveBack(runId: string): void {
    if (!this.runs.giveBack(runId)) throw notHeld();
  }

  async tree(runId: string): Promise<RunTree> {
    const tree = this.#treeOf(runId);
    const entries = await tree.list();
    this.#blobIds.set(tree, new Set(entries.flatMap(({ mode, oid }) => (mode === SUBMODULE ? [] : oid))));
    return { entries };
  }

  /** A worker reads the tree that it tests, and nothing else of the repository. */
  async blobs(runId: string, oids: string[]): Promise<Buffer[]> {
    const tree = this.#treeOf(runId);
    if (!this.#blobIds.has(tree)) await this.tree(runId);
    const foreign = oids.find((oid) => !this.#blobIds.get(tree)?.has(oid));
    if (foreign === undefined) return tree.read(oids);
    throw new DeconflictError("invalid_request", `'${foreign}' is no blob of the run's tree`, { field: "oids" });
  }

  finish(runId: string, result: RunResult): void {
    // It would count as a failure of the tree, and someone would be blamed.
    if (result.exit_code < 0 && !result.problem)
      throw new DeconflictError("invalid_request", "a run that did not end needs a problem", { field: "problem" });
    if (!this.runs.finish(runId, result)) throw notHeld();
  }

  #treeOf(runId: string): TreeFiles {
    const job = this.runs.held(runId);
    if (!job) throw notHeld();
    return job.tree;
  }
}
