import { conflictId, conflictsAmong } from "../../conflicts/identity.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import { SERVICE_ACTOR } from "../../model/access.js";
import type { Sighting } from "../../model/conflict.js";
import { type Finding, isConflict } from "../../model/finding.js";
import type { ScanResult } from "../../model/scan.js";
import type { Clock, ScanSettings } from "../../model/settings.js";
import type { CompletionRecord, ScanRecord } from "../../store/scans.js";
import type { Store } from "../../store/store.js";
import { Inspection } from "../inspection.js";
import type { TaskBoard } from "../task-board.js";
import { audit } from "./audit.js";
import { type ScanReport, scanCompletion } from "./completion-scan.js";
import { followUp } from "./follow-up.js";
import { locate } from "./place.js";
import { unreachableIn } from "./standing.js";
import type { ScanContext } from "./work.js";

const COMMIT_POLL_MS = 200;
const MAX_RETRY_MS = 60_000;
/** Failures that trying again cannot mend. */
const LASTING = ["unrelated_histories"];

export interface ScannerDeps {
  store: Store;
  ledger: ConflictLedger;
  settings: ScanSettings;
  clock: Clock;
}

/** Runs one repository's scans and stores what they saw. Its caller runs one thing at a time. */
export class Scanner {
  /** When the wait for each unreadable commit ends. */
  readonly #deadlines = new Map<string, number>();

  constructor(
    readonly board: TaskBoard,
    private readonly deps: ScannerDeps,
  ) {}

  async run(record: ScanRecord): Promise<void> {
    const started = performance.now();
    const inspection = new Inspection();
    const report = await this.#inContext(inspection, async (context) => {
      if (!record.completion) return audit(context, this.deps.clock());
      const usable = await this.#isUsable(context, record.scan_id);
      return !usable && this.#keepsWaiting(record) ? "waiting" : scanCompletion(context, record.scan_id);
    }).catch((error) => void inspection.fail(error));
    if (report === "waiting")
      return this.deps.store.scans.update(record.scan_id, { due_at: Date.now() + COMMIT_POLL_MS });
    this.#deadlines.delete(record.scan_id);
    const seen = this.#store(record, report, inspection, Math.round(performance.now() - started));
    const wpId = record.completion?.signal.wp_id;
    const unseen = this.deps.ledger
      .openFromScans(record.repo, wpId)
      .filter(({ conflict_id }) => !seen.includes(conflict_id));
    if (report && unseen.length > 0) {
      await this.#inContext(new Inspection(), (context) => followUp(context, this.deps.ledger, unseen));
    }
  }

  /** Notes where a signal's commit stands now, since whether it is on the base branch is judged at its arrival. */
  async place(scanId: string): Promise<void> {
    await this.#inContext(new Inspection(), (context) => this.#place(context, scanId));
  }

  /** Queues the scans whose commits have arrived, and looks again at the open conflicts. */
  async catchUp(): Promise<void> {
    const { store, ledger } = this.deps;
    await this.#inContext(new Inspection(), async (context) => {
      for (const { scan_id } of this.awaiting()) {
        if (await this.#isUsable(context, scan_id))
          store.scans.update(scan_id, { status: "queued", due_at: Date.now() });
      }
      await followUp(context, ledger, ledger.openFromScans(this.board.repo.name));
    });
  }

  awaiting(): CompletionRecord[] {
    const live = this.deps.store.scans.live(this.board.repo.name);
    return live.filter(({ completion, due_at }) => completion.awaiting && due_at === undefined);
  }

  #inContext<T>(inspection: Inspection, use: (context: ScanContext) => Promise<T>): Promise<T> {
    const { repo, tasks } = this.board;
    const context = { repo, tasks, inspection, store: this.deps.store, settings: this.deps.settings };
    if (!repo.git) return use(context);
    return repo.view(async (view) => use({ ...context, git: { view, base: await repo.base(view) } }));
  }

  async #place({ git, store }: ScanContext, scanId: string): Promise<string | undefined> {
    const current = () => (store.scans.get(scanId) as CompletionRecord).completion;
    const found = git && !current().place ? await locate(git.view, git.base, current()) : undefined;
    if (found && !current().place) store.scans.update(scanId, {}, found);
    return current().place?.sha;
  }

  /** False while the signal names a commit that is missing, or that a push has not given a ref yet. */
  async #isUsable(context: ScanContext, scanId: string): Promise<boolean> {
    const { completion } = context.store.scans.get(scanId) as CompletionRecord;
    if (!context.git || !completion.signal.commit_hash) return true;
    const sha = await this.#place(context, scanId);
    return sha !== undefined && (await unreachableIn(context, context.git, [sha])).size === 0;
  }

  #keepsWaiting({ scan_id, completion }: ScanRecord): boolean {
    // A commit that was there and is not reached now has most likely been squashed or dropped.
    const wait = completion?.place ? Math.min(1000, this.deps.settings.commitWaitMs) : this.deps.settings.commitWaitMs;
    const deadline = this.#deadlines.get(scan_id) ?? Date.now() + wait;
    this.#deadlines.set(scan_id, deadline);
    return Date.now() < deadline;
  }

  /** The conflicts, their blocks and escalations, and the end of the scan are one transaction. */
  #store(record: ScanRecord, report: ScanReport | undefined, inspection: Inspection, duration_ms: number): string[] {
    const { store, ledger, clock } = this.deps;
    const { scan_id, repo } = record;
    const { tasks } = this.board;
    const wp_id = record.completion?.signal.wp_id ?? "";
    const { error, error_code } = inspection.failure;
    const retry = error !== "" && !LASTING.includes(error_code);
    const sightings = report?.sightings ?? [];
    const findings = [...distinct(repo, sightings), ...(report?.notes ?? [])];
    const outcome = findings.some(isConflict) ? "conflict" : error || report?.partial ? "unknown" : "clean";
    const status = report ? "done" : "failed";
    const warnings = [...new Map(inspection.warnings.map((warning) => [warning.message, warning])).values()];
    return store.transaction(() => {
      const conflict_ids = ledger.record(repo, "scan", sightings, { wpId: wp_id, tasks });
      const blocked_wp_ids = [...new Set(conflict_ids.flatMap((id) => ledger.blocks.heldBy(id)))].sort();
      const result: ScanResult = { outcome, findings, conflict_ids, blocked_wp_ids, warnings };
      const attempts = retry ? record.attempts + 1 : 0;
      const due_at = retry && record.completion ? Date.now() + Math.min(MAX_RETRY_MS, 500 * 2 ** attempts) : undefined;
      store.scans.update(
        scan_id,
        { status, due_at, attempts },
        report ? { scanned: true, awaiting: report.awaiting } : {},
      );
      store.scans.setResult(scan_id, { ...result, finished_at: clock().toISOString() });
      // A repository that stays unreadable adds one event, not one a minute.
      if (report || record.status !== "failed") {
        const data = { scan_id, wp_id, status, outcome, conflict_ids, blocked_wp_ids, duration_ms, error };
        store.events.append({
          repo,
          type: "scan.completed",
          actor: SERVICE_ACTOR,
          task_ids: wp_id ? [wp_id] : [],
          data,
        });
      }
      return conflict_ids;
    });
  }
}

/** One finding for each rule and pair of sides, the conflicts first. */
function distinct(repo: string, sightings: Sighting[]): Finding[] {
  const byId = conflictsAmong(repo, sightings);
  for (const sighting of sightings) {
    const id = conflictId(repo, sighting);
    if (!byId.has(id)) byId.set(id, sighting);
  }
  return [...byId.values()].map(({ finding }) => finding);
}
