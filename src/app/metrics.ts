import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { CACHE_COUNTS, PARSED } from "../base/cache-counts.js";
import { Outcome } from "../model/check.js";
import type { Clock, Log } from "../model/settings.js";
import type { Feed } from "../store/feed.js";
import type { Store } from "../store/store.js";

const JUDGING = ["merge_gate", "predispatch", "scan"] as const;
type AnswerKind = (typeof JUDGING)[number] | "matrix" | "train" | "plan";

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const SCANS_AT_ONCE = 200;

/** What Prometheus scrapes. Labels come from the configuration and from fixed lists, never from a request. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #verdicts = new Counter(this.#about("verdicts_total", "Verdicts given", ["kind", "outcome"]));
  readonly #durations = new Histogram({
    ...this.#about("duration_seconds", "Time taken to reach an answer", ["kind"]),
    buckets: SECONDS,
  });
  readonly #lookups = new Counter(this.#about("cache_lookups_total", "Cache look-ups", ["cache", "result"]));
  readonly #parsed = new Counter(this.#about("parsed_characters_total", "Source and YAML text that was parsed", []));
  readonly #queued = this.#gauge("scan_queue_depth", "Scans that are running, or waiting to run or to retry", "repo");
  readonly #age = this.#gauge("scan_queue_age_seconds", "Time since the oldest of those scans arrived", "repo");
  readonly #open = this.#gauge("open_conflicts", "Open conflicts", "repo");
  readonly #blocking = this.#gauge("blocking_conflicts", "Open conflicts that wait for a person", "repo");
  readonly #blocks = this.#gauge("blocks", "Blocks in force, one for each task and conflict", "repo");
  readonly #undelivered = this.#gauge("undelivered_events", "Events that a way out has yet to pass", "reader");
  readonly #events = new Gauge(this.#about("history_events", "Events in the database", []));
  readonly #resident = new Gauge(this.#about("resident_memory_bytes", "Memory that the process holds", []));
  readonly stop: () => void;
  #scansCounted: number;

  constructor(private readonly deps: { store: Store; feed: Feed; repos: string[]; clock: Clock; log: Log }) {
    // A series that appears only with its first verdict would hide that verdict from `rate`.
    for (const kind of JUDGING) for (const outcome of Outcome.options) this.#verdicts.inc({ kind, outcome }, 0);
    this.#scansCounted = deps.store.events.head().seq;
    this.stop = deps.store.events.onAppend(() => {
      try {
        this.#countScans();
      } catch (err) {
        deps.log.warn({ err }, "cannot count scans");
      }
    });
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  /** A request that is refused gets no answer, and is not counted. */
  async timed<Answer>(kind: AnswerKind, work: () => Promise<Answer>): Promise<Answer> {
    const end = this.#durations.startTimer({ kind });
    const answer = await work();
    end();
    return answer;
  }

  async judged<Verdict extends { outcome: Outcome }>(kind: AnswerKind, work: () => Promise<Verdict>): Promise<Verdict> {
    const verdict = await this.timed(kind, work);
    this.#verdicts.inc({ kind, outcome: verdict.outcome });
    return verdict;
  }

  scrape(): Promise<string> {
    const { store, feed, repos } = this.deps;
    this.#countScans();
    for (const repo of repos) this.#measure(repo);
    this.#undelivered.reset();
    for (const { name, undelivered } of feed.backlog()) this.#undelivered.set({ reader: name }, undelivered);
    this.#lookups.reset();
    for (const [cache, counts] of Object.entries(CACHE_COUNTS)) {
      for (const [result, count] of Object.entries(counts)) this.#lookups.inc({ cache, result }, count);
    }
    this.#parsed.reset();
    this.#parsed.inc(PARSED.characters);
    this.#events.set(store.events.head().seq - store.cuts.newest().seq);
    this.#resident.set(process.memoryUsage.rss());
    return this.#registry.metrics();
  }

  #measure(repo: string): void {
    const { open, blocking, blocks, queued, oldest } = this.deps.store.census(repo);
    this.#open.set({ repo }, open);
    this.#blocking.set({ repo }, blocking);
    this.#blocks.set({ repo }, blocks);
    this.#queued.set({ repo }, queued);
    this.#age.set({ repo }, oldest ? Math.max(0, this.deps.clock().getTime() - Date.parse(oldest)) / 1000 : 0);
  }

  /** Scans answer no caller, so they are counted from their events. */
  #countScans(): void {
    for (let more = true; more; ) {
      const range = { after: this.#scansCounted };
      const events = this.deps.store.events.find({ type: "scan.completed" }, range, SCANS_AT_ONCE);
      for (const { seq, data } of events) {
        this.#scansCounted = seq;
        this.#verdicts.inc({ kind: "scan", outcome: String(data.outcome) });
        this.#durations.observe({ kind: "scan" }, Number(data.duration_ms) / 1000);
      }
      more = events.length === SCANS_AT_ONCE;
    }
  }

  #gauge(name: string, help: string, label: string): Gauge {
    return new Gauge(this.#about(name, help, [label]));
  }

  #about(name: string, help: string, labelNames: string[]) {
    return { name: `deconflict_${name}`, help, labelNames, registers: [this.#registry] };
  }
}
