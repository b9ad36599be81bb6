import { digestOf } from "../../base/canonical.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { CheckKind, CheckRecord, GateVerdict, PredispatchVerdict } from "../../model/check.js";
import { DeconflictError } from "../../model/errors.js";
import type { NewEvent } from "../../model/event.js";
import type { Clock } from "../../model/settings.js";
import { positionIn } from "../../store/checks.js";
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

  /** For a poll, the `checkId` is that of the check it repeats. */
  save(entry: CheckEntry): { checkId: string; conflictIds: string[] } {
    const requestKey = digestOf([entry.repo, entry.kind, entry.request]);
    const fingerprint = digestOf(entry.fingerprint);
    return this.#store.transaction(() => {
      const newest = this.#store.checks.newest(requestKey);
      const repeated = newest?.fingerprint === fingerprint ? newest : undefined;
      if (repeated) this.#store.checks.notePoll(repeated, this.#clock());
      const conflicts = this.#ledger.ids.among(entry.repo, entry.sightings);
      const checkId = repeated?.check_id ?? this.#insert(entry, requestKey, fingerprint, [...conflicts.keys()]);
      return { checkId, conflictIds: this.#ledger.recordAs(entry.repo, entry.kind, conflicts) };
    });
  }

  get(checkId: string): CheckRecord {
    const record = this.#store.checks.get(checkId);
    if (!record) throw this.#notFound(checkId);
    return record;
  }

  #notFound(checkId: string): DeconflictError {
    const position = positionIn(checkId);
    const files = this.#store.cuts.recordFiles().filter(({ last_check }) => last_check > 0);
    const holder = files.find(({ first_check, last_check }) => first_check <= position && position <= last_check);
    if (holder && !this.#store.checks.isTaken(position)) {
      const hint = "search that file for the id";
      return new DeconflictError("not_found", `check '${checkId}' was archived to ${holder.file}`, { hint });
    }
    const hint = files[0] && `one that version 0.1.0 made may have been archived, to ${files[0].file} or a later file`;
    return new DeconflictError("not_found", `no check has the id '${checkId}'`, { hint });
  }

  #insert(entry: CheckEntry, requestKey: string, fingerprint: string, conflict_ids: string[]): string {
    const { repo, kind, request, verdict } = entry;
    const check_id = this.#store.checks.nextId();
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
