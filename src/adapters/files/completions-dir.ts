import { createHash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Services } from "../../app/services.js";
import { Poller } from "../../base/poller.js";
import { ProblemLog } from "../../base/problem-log.js";
import { type ErrorCode, failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Log } from "../../model/settings.js";
import { type SignalEntry, signalEntries } from "./signal-entries.js";

const POLL_MS = 250;
/** A writer may pause this long in the middle of a file. It also covers file systems that keep times to 2 s. */
const STEADY_MS = 3000;
/** Settled files take turns to be looked at, so that a poll's cost does not grow with the folder. */
const SETTLED_PER_POLL = 100;

const SIGNAL_FILE = /\.(?:json|jsonl|ndjson)$/i;
const TEMPORARY_FILE = /^[.~]|\.(?:tmp|temp|part)\.[^.]+$/i;
/** The service has recorded these as `signal.rejected`. After any other failure the signal is not stored. */
const REJECTIONS: ErrorCode[] = ["invalid_request", "unknown_repo", "too_large"];
const FILE_MESSAGES = { failing: "cannot take in a signal file; it is tried again" };

interface Stamp {
  value: string;
  /** When this value was first seen, on the monotonic clock. */
  since: number;
}

interface FileState {
  stamp?: Stamp;
  /** How far the file with that stamp has been dealt with. */
  stage: "new" | "read" | "settled";
  /** The entries that were handed over, so that a file which grows costs only its new ones. */
  handed: Set<string>;
  problems: ProblemLog;
}

async function look(path: string, before: Stamp | undefined) {
  const stats = await stat(path);
  const value = [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
  const stamp = value === before?.value ? before : { value, since: performance.now() };
  return { stats, stamp, steady: performance.now() - stamp.since >= STEADY_MS };
}

/** Submits the signals that other tools leave in a folder. It only reads there, and polls, so any mount will do. */
export class CompletionsFolder {
  /** In the order in which they were last looked at. */
  readonly #files = new Map<string, FileState>();
  #listed: { stamp: Stamp; steady: boolean } | undefined;
  readonly #poller: Poller;
  #stopped = false;

  constructor(
    private readonly source: { repo: string; dir: string },
    private readonly deps: { services: { scans: Pick<Services["scans"], "submit" | "reject"> }; log: Log },
  ) {
    const problems = new ProblemLog(deps.log, source, { failing: "cannot read the completions folder" });
    this.#poller = new Poller(() => this.#poll(), POLL_MS, problems);
  }

  /** Returns at once, so that a full folder does not delay start-up. */
  async start(): Promise<void> {
    this.#poller.start();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#poller.stop();
  }

  async #poll(): Promise<void> {
    await this.#list();
    let turns = SETTLED_PER_POLL;
    const due: [string, FileState][] = [];
    for (const file of this.#files) if (file[1].stage !== "settled" || turns-- > 0) due.push(file);
    for (const [name, state] of due) {
      if (this.#stopped) return;
      this.#files.delete(name);
      this.#files.set(name, state);
      // A file that fails stays due, and so is tried again at the next poll.
      await this.#visit(name, state).catch((error) => state.problems.report(error));
    }
  }

  async #list(): Promise<void> {
    const { stamp, steady } = await look(this.source.dir, this.#listed?.stamp);
    if (steady && this.#listed?.steady) return;
    const all = await readdir(this.source.dir);
    const names = new Set(all.filter((name) => SIGNAL_FILE.test(name) && !TEMPORARY_FILE.test(name)));
    for (const name of this.#files.keys()) if (!names.has(name)) this.#files.delete(name);
    for (const name of names) {
      if (this.#files.has(name)) continue;
      const problems = new ProblemLog(this.deps.log, { ...this.source, file: name }, FILE_MESSAGES);
      this.#files.set(name, { stage: "new", handed: new Set(), problems });
    }
    this.#listed = { stamp, steady };
  }

  /** Whole signals go in at once. What is not JSON may be half-written, so it is rejected only once it is steady. */
  async #visit(name: string, state: FileState): Promise<void> {
    const path = join(this.source.dir, name);
    const { stats, stamp, steady } = await look(path, state.stamp);
    if (stamp !== state.stamp) [state.stamp, state.stage] = [stamp, "new"];
    if (state.stage === "settled" || (state.stage === "read" && !steady)) return;

    const entries = stats.isFile() ? await readEntries(path, stats.size) : [];
    const unchanged = steady && (await look(path, stamp)).steady;
    for (const entry of entries) {
      if (this.#stopped) return;
      if ("value" in entry || unchanged) await this.#hand(name, entry, state.handed);
    }
    state.stage = unchanged ? "settled" : "read";
    state.problems.recovered();
  }

  async #hand(name: string, entry: SignalEntry, handed: Set<string>): Promise<void> {
    const { repo } = this.source;
    const once = createHash("sha256").update(`${repo}\0${name}\0${entry.text}`).digest("base64url");
    if (handed.has(once)) return;
    const { scans } = this.deps.services;
    const options = { origin: "file", selector: { repo }, once } as const;
    if ("problem" in entry) scans.reject(`${name}: ${entry.problem}`, { ...options, text: entry.text });
    else {
      await scans.submit(entry.value, options).catch((error) => {
        if (!failed(error) || !REJECTIONS.includes(error.code)) throw error;
        this.deps.log.warn({ ...this.source, file: name, problem: error.message }, "rejected a signal");
      });
    }
    handed.add(once);
    // Each write is synchronous, so a long file would otherwise keep requests waiting.
    await nextTurn();
  }
}

async function readEntries(path: string, size: number): Promise<SignalEntry[]> {
  if (size <= LIMITS.taskSetBytes) return signalEntries(await readFile(path));
  return [{ problem: `the file is over the limit of ${LIMITS.taskSetBytes} bytes`, text: "" }];
}
