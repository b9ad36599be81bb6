import { randomBytes } from "node:crypto";
import { digestOf } from "../../base/canonical.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { CheckKind, CheckRecord, GateVerdict, PredispatchVerdict } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import { DeconflictError } from "../../model/errors.js";
import type { NewEvent } from "../../model/event.js";
import type { Clock } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import type { Inspected } from "./context.js";

type CheckEntry = (Inspected<GateVerdict> | Inspected<PredispatchVerdict>) & {
  repo: string;
  kind: CheckKind;
  gitVersion: string;
};

/** Keeps the record of each check, together with its event and its conflicts. */
export class CheckLog {
  readonly #store: Store;
  readonly #ledger: ConflictLedger;
  readonly #clock: Clock;

  constructor(store: Store, ledger: ConflictLedger, clock: Clock) {
    this.#store = store;
    this.#ledger = ledger;
    this.#clock = clock;
  }

  /** Returns the `check_id`, which for a poll is that of the check it repeats. */
  save(entry: CheckEntry): string {
    const requestKey = digestOf([entry.repo, entry.kind, entry.request]);
    const fingerprint = digestOf(entry.fingerprint);
    return this.#store.transaction(() => {
      const newest = this.#store.checks.newest(requestKey);
      const checkId =
        newest?.fingerprint === fingerprint ? newest.check_id : this.#insert(entry, requestKey, fingerprint);
      this.#ledger.record(entry.repo, entry.kind, entry.sightings);
      return checkId;
    });
  }

  conflictIds(repo: string, sightings: Sighting[]): string[] {
    return [...this.#ledger.ids.among(repo, sightings).keys()];
  }

  get(checkId: string): CheckRecord {
    const record = this.#store.checks.get(checkId);
    if (!record) throw new DeconflictError("not_found", `no check has the id '${checkId}'`);
    return record;
  }

  #insert(entry: CheckEntry, requestKey: string, fingerprint: string): string {
    const { repo, kind, request, verdict } = entry;
    const check_id = `ck-${randomBytes(10).toString("hex")}`;
    const record: CheckRecord = {
      check_id,
      kind,
      repo,
      at: this.#clock().toISOString(),
      request: { ...request },
      resolved: entry.resolved,
      git_version: entry.gitVersion,
      verdict: { ...verdict, check_id },
    };
    const record_digest = this.#store.checks.insert(record, requestKey, fingerprint);
    const { schema: _schema, findings: _findings, warnings: _warnings, coverage: _coverage, ...summary } = verdict;
    const conflict_ids = this.conflictIds(repo, entry.sightings);
    // A task set can be megabytes, and the record has it.
    const { tasks: _tasks, ...shortRequest } = record.request;
    this.#store.events.append({
      repo,
      type: `check.${kind}`,
      task_ids: entry.taskIds,
      data: { ...summary, check_id, request: shortRequest, conflict_ids, record_digest },
    } as NewEvent);
    return check_id;
  }
}
