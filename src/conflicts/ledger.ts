import { currentCaller, requireRole, SERVICE_ACTOR } from "../model/access.js";
import type { Conflict, ConflictSource, ResolveRequest, Sighting } from "../model/conflict.js";
import type { ConflictQuery } from "../model/conflict-query.js";
import { DeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import { type StoredConflict, toConflict } from "../store/conflict-row.js";
import type { OpenConflict } from "../store/conflicts.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import { Blocks } from "./blocks.js";
import { clashDigest, conflictsAmong, restates } from "./identity.js";

/** `last_seen` of an unchanged conflict moves no more often, so that ETags hold and most polls write nothing. */
const LAST_SEEN_STEP_MS = 60_000;

/** A scan as the witness of its sightings. Only a scan makes a conflict blocking. */
export interface ScanWitness {
  /** The task that completed; empty for an audit. */
  wpId: string;
  tasks: TaskSet;
}

/** Gives conflicts their life cycle. Each change of status commits together with its events and blocks. */
export class ConflictLedger {
  readonly blocks: Blocks;
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    this.blocks = new Blocks(store, clock);
  }

  list(query: Partial<ConflictQuery>): Page<Conflict> {
    const { status = "open", limit = LIMITS.defaultPageSize, after } = query;
    const cursor = after === undefined ? undefined : this.#store.conflicts.cursorAt(after);
    if (after !== undefined && !cursor) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of conflicts", {
        field: "after",
      });
    }
    const found = this.#store.conflicts.find({ ...query, status }, cursor, limit + 1);
    const items = found.map((stored) => this.#view(stored));
    return toPage(items, limit, (conflict) => conflict.conflict_id);
  }

  get(id: string): Conflict {
    return this.#view(this.#stored(id));
  }

  /** The open conflicts between refs that only checks have seen. */
  open(repo: string): OpenConflict[] {
    return this.#store.conflicts.open(repo, "checks");
  }

  openBetweenClaims(repo: string): OpenConflict[] {
    return this.#store.conflicts.open(repo, "tasks");
  }

  openFromScans(repo: string, taskId?: string): OpenConflict[] {
    return this.#store.conflicts.open(repo, "scans", taskId);
  }

  /** Whether this clash was resolved as one to live with. The sides play no part, since one becomes the base when it lands. */
  isExcused(repo: string, finding: Finding): boolean {
    const filter = { repo, status: "resolved", type: finding.type, file: finding.files[0] } as const;
    const clash = clashDigest(finding);
    return this.#store.conflicts
      .find(filter, undefined, LIMITS.pageSize)
      .some(({ finding: { rule, symbol }, life }) => {
        return (
          rule === finding.rule &&
          symbol === finding.symbol &&
          life?.resolved?.clash === clash &&
          life.resolved.resolution !== "fixed"
        );
      });
  }

  /** Stores the medium and high findings, and returns their ids. */
  record(repo: string, source: ConflictSource, sightings: Sighting[], scan?: ScanWitness): string[] {
    const conflicts = conflictsAmong(repo, sightings);
    this.#store.transaction(() => {
      for (const [id, sighting] of conflicts) this.#see(id, repo, source, sighting, scan);
    });
    return [...conflicts.keys()];
  }

  /** An open conflict was looked at again and holds, as `sighting` if there is one. */
  confirm(id: string, sighting?: Sighting): void {
    this.#whileOpen(id, (stored) => this.#update(stored, sighting ?? stored));
  }

  /** An open conflict no longer holds. One that blocks is only marked, unless `evenIfBlocking`. */
  clear(id: string, reason: string, evenIfBlocking = false): void {
    this.#whileOpen(id, (stored) => {
      const absent = { ...stored, life: { ...stored.life, absent: true } };
      if (!stored.blocking || evenIfBlocking) {
        this.#commit({ ...absent, status: "cleared" }, "conflict.cleared", { reason });
        this.blocks.lift(id, `the conflict cleared: ${reason}`, SERVICE_ACTOR);
      } else if (!stored.life?.absent) this.#commit(absent, "conflict.updated", { still_present: false, reason });
    });
  }

  resolve(
    id: string,
    { resolution, note, ...request }: Pick<ResolveRequest, "actor" | "resolution" | "note">,
  ): Conflict {
    requireRole("reviewer", "resolving a conflict");
    const actor = currentCaller()?.name ?? request.actor;
    if (!actor) throw new DeconflictError("invalid_request", "actor is required", { field: "actor" });
    return this.#store.transaction(() => {
      const stored = this.#stored(id);
      if (stored.status !== "open") throw new DeconflictError("not_open", `conflict ${id} is already ${stored.status}`);
      const resolved = { resolution, note, actor, at: this.#clock().toISOString(), clash: clashDigest(stored.finding) };
      const ended: StoredConflict = { ...stored, status: "resolved", life: { ...stored.life, resolved } };
      this.#commit(ended, "conflict.resolved", { resolution, note }, actor);
      this.blocks.lift(id, `${actor} resolved the conflict as ${resolution}`, actor);
      return this.#view(ended);
    });
  }

  #see(id: string, repo: string, source: ConflictSource, sighting: Sighting, scan: ScanWitness | undefined): void {
    const stored = this.#store.conflicts.get(id);
    const blocking = scan !== undefined && sighting.finding.severity === "high";
    const open = stored?.status === "open";
    if (stored?.status === "resolved" && stored.life?.resolved?.clash === clashDigest(sighting.finding)) {
      this.#touch(stored);
    } else if (!open || (scan && !stored.life?.scanned) || (blocking && !stored.blocking)) {
      const now = this.#clock().toISOString();
      const origin = stored ?? { conflict_id: id, repo, source, first_seen: now };
      const life = { scanned: scan !== undefined };
      const { finding, subject } = sighting;
      const detected: StoredConflict = { ...origin, finding, subject, last_seen: now, status: "open", blocking, life };
      const { evidence: _evidence, recommendation: _recommendation, task_ids: _taskIds, ...summary } = finding;
      const how = { source: origin.source, seen_by: source, wp_id: scan?.wpId, reopened: !!stored && !open };
      this.#commit(detected, "conflict.detected", { ...summary, ...how, blocking });
      if (blocking) this.#escalate(detected, scan);
    } else if (stored.life?.scanned && !scan) {
      // A scan knows what a check does not, such as a handoff, so its account stands.
      this.#touch(stored);
    } else {
      this.#update(stored, sighting);
      if (scan && stored.blocking) this.blocks.extend(this.#stored(id), scan.tasks);
    }
  }

  #escalate(stored: StoredConflict, { tasks, wpId }: ScanWitness): void {
    this.blocks.extend(stored, tasks);
    this.#announce(stored, "conflict.escalated", { conflict: this.#view(stored), wp_id: wpId }, SERVICE_ACTOR);
  }

  #update(stored: StoredConflict, sighting: Sighting): void {
    const { finding, subject } = sighting;
    const seen = { ...stored, finding, subject, last_seen: this.#clock().toISOString() };
    if (stored.life?.absent) {
      this.#commit({ ...seen, life: { ...stored.life, absent: false } }, "conflict.updated", { still_present: true });
    } else if (restates(sighting, stored)) this.#touch(stored);
    else this.#store.conflicts.put(seen);
  }

  #touch({ conflict_id, last_seen }: StoredConflict): void {
    const now = this.#clock();
    if (now.getTime() - Date.parse(last_seen) >= LAST_SEEN_STEP_MS)
      this.#store.conflicts.touch(conflict_id, now.toISOString());
  }

  #whileOpen(id: string, change: (stored: StoredConflict) => void): void {
    this.#store.transaction(() => {
      const stored = this.#store.conflicts.get(id);
      if (stored?.status === "open") change(stored);
    });
  }

  #commit(stored: StoredConflict, type: string, data: Record<string, unknown>, actor = SERVICE_ACTOR): void {
    this.#store.conflicts.put(stored);
    this.#announce(stored, type, data, actor);
  }

  #announce(stored: StoredConflict, type: string, data: Record<string, unknown>, actor: string): void {
    const { repo, conflict_id, task_ids, agents } = toConflict(stored);
    this.#store.events.append({ repo, type, actor, task_ids, conflict_id, data: { ...data, agents } });
  }

  #stored(id: string): StoredConflict {
    const stored = this.#store.conflicts.get(id);
    if (!stored) throw new DeconflictError("not_found", `no conflict has the id '${id}'`);
    return stored;
  }

  #view(stored: StoredConflict): Conflict {
    return { ...toConflict(stored), blocked_wp_ids: stored.blocking ? this.blocks.heldBy(stored.conflict_id) : [] };
  }
}
