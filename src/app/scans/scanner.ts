import { groupBy } from "../../base/collections.js";
import { conflictId, isAgainstBase } from "../../conflicts/identity.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { View } from "../../git/index.js";
import type { RepoContext } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { SERVICE_ACTOR } from "../../model/access.js";
import type { CompletionRecord, ScanRecord } from "../../model/completion.js";
import type { Sighting } from "../../model/conflict.js";
import { type Finding, isConflict } from "../../model/finding.js";
import type { ScanResult, ScanStatus } from "../../model/scan.js";
import type { Clock, ScanSettings } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import { completedWork } from "../../work/completions.js";
import { placeOf } from "../../work/place.js";
import type { Survey } from "../../work/survey.js";
import type { Follower } from "../follower.js";
import type { ScanReport } from "./scan.js";
import { audit, retire, scanCompletion } from "./scan.js";

const COMMIT_POLL_MS = 200;
const MAX_RETRY_MS = 60_000;
/** Failures that trying again cannot mend. */
const LASTING = ["unrelated_histories", "too_many_files"];

/** Runs one repository's scans and stores what they saw. Its caller runs one thing at a time. */
export class Scanner {
  /** When the wait for each unreadable commit ends. */
  readonly #deadlines = new Map<string, number>();

  constructor(
    private readonly follower: Follower,
    private readonly context: () => RepoContext,
    private readonly deps: { store: Store; ledger: ConflictLedger; settings: ScanSettings; clock: Clock },
  ) {}

  async run(record: ScanRecord): Promise<void> {
    const started = performance.now();
    const inspection = new Inspection("block");
    const { store, settings, clock } = this.deps;
    inspection.noteGaps(this.context().taskWarnings ?? []);
    const report = await this.#survey(async (survey) => {
      const inquiry = { ...survey, inspection, store, windowMs: settings.windowMs };
      if (!record.completion) return audit(inquiry, clock());
      const usable = await this.#isUsable(survey, record.scan_id);
      if (!usable && this.#keepsWaiting(record)) return "waiting";
      const seen = await scanCompletion(inquiry, record.scan_id);
      const withBase = seen.sightings.find(({ subject }) => isAgainstBase(subject));
      if (survey.git && withBase) await this.follower.catchUp(survey.git.view, withBase.subject.sides[1].ref, true);
      return seen;
    }).catch((error) => void inspection.fail(error));
    if (report === "waiting") return store.scans.update(record.scan_id, { due_at: Date.now() + COMMIT_POLL_MS });
    this.#deadlines.delete(record.scan_id);
    const seen = this.#store(record, report, inspection, Math.round(performance.now() - started));
    if (report) await this.follower.afterScan(record.completion?.signal.wp_id, seen);
  }

  /** Notes where a signal's commit stands now, since whether it is on the base branch is judged at its arrival. */
  async place(scanId: string): Promise<void> {
    await this.#survey((survey) => this.#place(survey, scanId));
  }

  /** Retires the live completions that are over, and queues the scans whose commits have arrived. */
  async follow(view: View, live: CompletionRecord[]): Promise<void> {
    const { store } = this.deps;
    const context = this.context();
    const survey = { ...context, git: { view, base: await context.repo.base(view) } };
    const works = await completedWork(survey, live);
    // A task may have come back while git was asked.
    retire(store, live, works, { dropped: this.context().tasks === context.tasks });
    for (const { scan_id } of live.filter(({ completion, due_at }) => completion.awaiting && due_at === undefined)) {
      if (await this.#isUsable(survey, scan_id)) store.scans.update(scan_id, { status: "queued", due_at: Date.now() });
    }
  }

  #survey<T>(use: (survey: RepoContext & Survey) => Promise<T>): Promise<T> {
    const context = this.context();
    const { repo } = context;
    return repo.git
      ? repo.view(async (view) => use({ ...context, git: { view, base: await repo.base(view) } }))
      : use(context);
  }

  async #place({ git }: Survey, scanId: string): Promise<string | undefined> {
    const { scans } = this.deps.store;
    const current = () => (scans.get(scanId) as CompletionRecord).completion;
    const found = git && !current().place ? await placeOf(git, current()) : undefined;
    if (found && !current().place) scans.update(scanId, {}, found);
    return current().place?.sha;
  }

  /** False while the signal names a commit that is missing, or that a push has not given a ref yet. */
  async #isUsable(survey: Survey, scanId: string): Promise<boolean> {
    const { completion } = this.deps.store.scans.get(scanId) as CompletionRecord;
    if (!survey.git || !completion.signal.commit_hash) return true;
    const sha = await this.#place(survey, scanId);
    return sha !== undefined && (await survey.repo.unreachable(survey.git.view, [sha])).size === 0;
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
    const { tasks } = this.context();
    const wp_id = record.completion?.signal.wp_id ?? "";
    const sightings = report?.sightings ?? [];
    const known = ledger.ids.byAnyId(repo, sightings);
    const watched = (report?.watched ?? []).filter((sighting) => !known.has(ledger.ids.of(repo, sighting)));
    const findings = [...distinct(repo, [...sightings, ...watched]), ...(report?.notes ?? [])];
    const { outcome, error, error_code, warnings, coverage } = inspection.conclude(findings.some(isConflict));
    const retry = error !== "" && !LASTING.includes(error_code);
    const status: ScanStatus = report ? "done" : "failed";
    return store.transaction(() => {
      const scanned = ledger.record(repo, "scan", sightings, { wpId: wp_id, tasks });
      const conflict_ids = [...new Set([...scanned, ...ledger.record(repo, "watch", watched)])];
      const blocked_wp_ids = [...new Set(conflict_ids.flatMap((id) => ledger.blocks.heldBy(id)))].sort();
      const result: ScanResult = { outcome, findings, conflict_ids, blocked_wp_ids, warnings, coverage };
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
      return scanned;
    });
  }
}

/** One finding for each rule and pair of sides, the conflicts first. */
function distinct(repo: string, sightings: Sighting[]): Finding[] {
  const byId = groupBy(
    [...sightings].sort((a, b) => Number(isConflict(b.finding)) - Number(isConflict(a.finding))),
    (sighting) => conflictId(repo, sighting),
  );
  return [...byId.values()].map(
    (group) => (group.find(({ finding }) => finding.severity === "high") ?? (group[0] as Sighting)).finding,
  );
}
