import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../base/canonical.js";
import type { View } from "../../git/index.js";
import { RepoSelector } from "../../model/check.js";
import type { ScanRecord } from "../../model/completion.js";
import { DeconflictError, failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { type Page, type PageQuery, toPage } from "../../model/page.js";
import type { Scan, Signal, SignalOrigin } from "../../model/scan.js";
import type { Clock } from "../../model/settings.js";
import type { ArchivedScan } from "../../store/archived-scans.js";
import type { Store } from "../../store/store.js";
import { readSignal } from "../../tasks/signal.js";
import { plainBranch } from "../../tasks/task-set.js";
import { readId } from "../../tasks/values.js";
import type { ServedRepo } from "../../work/served-repo.js";
import { resolveWork } from "../../work/survey.js";
import { committedPart } from "../../work/work.js";
import type { Repos } from "../repos.js";
import { accept, filingId, findRepeat, repeats } from "./intake.js";

export interface Arrival {
  origin: SignalOrigin;
  selector?: RepoSelector;
  /** A rejection with this key is recorded only the first time. */
  once?: string;
}

const NOT_RUN = { outcome: "unknown" as const, findings: [], conflict_ids: [], blocked_wp_ids: [], warnings: [] };
const QUOTED_CHARS = 2000;
/** How long a signal's answer waits for git to say where its commit stands. The scan asks again if it must. */
const PLACING_MS = 5000;

/** The one way into the queues of signals, and the record of their scans. */
export class Scans {
  constructor(private readonly deps: { repos: Repos; store: Store; clock: Clock }) {}

  /** Stores a signal, or finds the same one. An invalid one is recorded, then thrown; a full queue only throws. */
  async submit(payload: unknown, arrival: Arrival): Promise<Scan> {
    const { store, clock } = this.deps;
    const { runtime, received } = await this.#read(payload, arrival);
    const { queue, board } = runtime;
    const mayBeReread = arrival.origin === "file" || Object(payload).timestamp != null;
    const repeat = findRepeat(store, runtime.name, received, mayBeReread);
    const archived = (repeat ? [] : store.archivedScans.ofTask(runtime.name, received.signal.wp_id)).find((known) =>
      repeats(received, mayBeReread, known),
    );
    if (archived) return archivedView(archived, runtime.name, received.signal);
    if (!repeat) queue.requireRoom();
    if (repeat?.status === "failed") store.scans.update(repeat.scan_id, { status: "queued", due_at: Date.now() });
    const { scan_id } = repeat ?? accept(store, board, received, arrival.origin, clock());
    queue.wake();
    if (!repeat && received.signal.commit_hash) {
      await Promise.race([queue.scanner.place(scan_id).catch(() => {}), sleep(PLACING_MS, undefined, { ref: false })]);
    }
    return this.get(scan_id);
  }

  reject(cause: string, { origin, selector, text = "", once: key }: Arrival & { text?: string }): void {
    const { store, repos } = this.deps;
    const named = repos.all.filter(({ name }) => selector?.repo === undefined || name === selector.repo);
    const repo = named.length === 1 ? (named[0]?.name ?? "") : "";
    const mark = key === undefined ? undefined : `rejected:${sha256(key)}`;
    store.transaction(() => {
      if (mark && store.cursors.get(mark) !== undefined) return;
      const [wpId, otherId, agent] = idsIn(text, ["wp_id", "task_id", "agent"]);
      const taskId = wpId ?? otherId;
      const task_ids = taskId === undefined ? [] : [taskId];
      const data = { cause, origin, text: text.slice(0, QUOTED_CHARS), ...(agent && { agent }) };
      const { seq } = store.events.append({ repo, type: "signal.rejected", actor: agent, task_ids, data });
      if (mark) store.cursors.set(mark, seq);
    });
  }

  async audit(selector: RepoSelector): Promise<Scan> {
    const { queue } = await this.deps.repos.select(selector);
    return this.#view(queue.addAudit());
  }

  /** The scan as soon as it is not queued, or as it stands after `ms`. */
  async wait(scanId: string, ms: number): Promise<Scan> {
    const signal = AbortSignal.timeout(Math.ceil(ms));
    let scan = this.get(scanId);
    const queue = this.deps.repos.named(scan.repo)?.queue;
    while (queue && scan.status === "queued" && !signal.aborted) {
      await once(queue.progress, scanId, { signal }).catch(() => {});
      scan = this.get(scanId);
    }
    return scan;
  }

  get(scanId: string): Scan {
    const record = this.deps.store.scans.get(scanId);
    if (record) return this.#view(record);
    const archived = this.deps.store.archivedScans.get(scanId);
    if (!archived) throw new DeconflictError("not_found", `no scan has the id '${scanId}'`);
    throw new DeconflictError("not_found", whereIs(archived), { hint: "search that file for the id" });
  }

  list(query: Partial<PageQuery> & { repo?: string; wp_id?: string }): Page<Scan> {
    const { limit = LIMITS.defaultPageSize, after } = query;
    if (after !== undefined && !this.deps.store.scans.get(after)) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of scans", { field: "after" });
    }
    const { repos, store } = this.deps;
    const [only, other] = repos.all.filter(({ name }) => query.repo === undefined || name === query.repo);
    const wp_id = only && !other && query.wp_id ? filingId(store, only.board, query.wp_id) : query.wp_id;
    const scans = store.scans.find({ ...query, wp_id }, limit + 1).map((record) => this.#view(record));
    return toPage(scans, limit, ({ scan_id }) => scan_id);
  }

  async #read(payload: unknown, arrival: Arrival) {
    let selector = arrival.selector;
    try {
      selector = selectorOf(payload, selector);
      const runtime = await this.deps.repos.select(selector);
      selector = { repo: runtime.name };
      const roots = await runtime.repo.roots();
      const received = readSignal(payload, { roots, now: this.deps.clock() });
      const signal = await withTip(runtime.repo, received.signal);
      const wp_id = filingId(this.deps.store, runtime.board, signal.wp_id);
      return { runtime, received: { ...received, signal: { ...signal, wp_id } } };
    } catch (error) {
      if (failed(error)) this.reject(error.explanation, { ...arrival, selector, text: JSON.stringify(payload) });
      throw error;
    }
  }

  #view({ scan_id, status, repo, received_at, completion }: ScanRecord): Scan {
    const result = status === "queued" ? undefined : this.deps.store.scans.result(scan_id);
    const gap = { level: "merge" as const, ref: "", files: [], code: result ? "not_recorded" : "not_run" };
    const coverage = result?.coverage ?? { levels: [], complete: false, gaps: [gap] };
    return { scan_id, status, repo, signal: completion?.signal, received_at, ...(result ?? NOT_RUN), coverage };
  }
}

/** Each of these fields of a rejected signal, if that much of it can be read. */
function idsIn(text: string, fields: string[]): (string | undefined)[] {
  return fields.map((field) => {
    try {
      return readId(JSON.parse(text)[field], field);
    } catch {
      return undefined;
    }
  });
}

function whereIs({ scan_id, file }: ArchivedScan): string {
  return `scan '${scan_id}' was archived to ${file}`;
}

/** The answer to a signal whose scan has left the database. It must not be taken for a new completion. */
function archivedView(archived: ArchivedScan, repo: string, signal: Signal): Scan {
  const { scan_id, received_at } = archived;
  const warnings = [{ code: "archived", message: whereIs(archived) }];
  const coverage = {
    levels: [],
    complete: false,
    gaps: [{ level: "merge" as const, ref: "", files: [], code: "archived" }],
  };
  return { scan_id, status: "done", repo, signal, received_at, ...NOT_RUN, warnings, coverage };
}

/** The repository that the way in names, else the one that the signal does. They must not differ. */
function selectorOf(payload: unknown, given: RepoSelector = {}): RepoSelector {
  const selector = { ...given };
  for (const field of RepoSelector.keyof().options) {
    const value: unknown = Object(payload)[field] ?? undefined;
    const refuse = (message: string) => new DeconflictError("invalid_request", `${field} ${message}`, { field });
    if (value === undefined) continue;
    if (typeof value !== "string") throw refuse("must be text");
    if ((selector[field] ?? value) !== value) throw refuse(`is '${value}' in a signal for '${selector[field]}'`);
    selector[field] = value;
  }
  return selector;
}

/** A signal that names a branch other than the base, and no commit, means that branch's tip. */
async function withTip(repo: ServedRepo, signal: Signal): Promise<Signal> {
  const { branch, commit_hash } = signal;
  if (!branch || commit_hash || !repo.git) return signal;
  const tipOf = async (view: View) => {
    const [[tip], base] = await Promise.all([resolveWork(view, [{ name: branch, role: "topic" }]), repo.base(view)]);
    return tip?.label && plainBranch(tip.label) !== base.label ? committedPart(tip).commit?.sha : undefined;
  };
  // Where that cannot be read, the scan says that the lines were not compared.
  const tip = await Promise.race([
    repo.currentView(tipOf).catch(() => undefined),
    sleep(PLACING_MS, undefined, { ref: false }),
  ]);
  return tip ? { ...signal, commit_hash: tip } : signal;
}
