import { isDeepStrictEqual } from "node:util";
import type { Decisions } from "../judge/policy.js";
import type { Actor } from "../model/access.js";
import { currentCaller, requireRole, SERVICE_ACTOR } from "../model/access.js";
import type { Conflict, ConflictSource, ResolveRequest, Sighting } from "../model/conflict.js";
import type { ConflictQuery } from "../model/conflict-query.js";
import { DeconflictError } from "../model/errors.js";
import type { ConflictEventData, NewEvent } from "../model/event.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import { type StoredConflict, toConflict } from "../store/conflict-row.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import { Blocks } from "./blocks.js";
import { conflictId, conflictsAmong, isSameClash, restates } from "./identity.js";

/** `last_seen` of an unchanged conflict moves no more often, so that ETags hold and most polls write nothing. */
const LAST_SEEN_STEP_MS = 60_000;

/** How long a conflict waits for a side that has gone to come back. */
const DORMANT_MS = 30 * 86_400_000;

/** A scan as the witness of its sightings. Only a scan makes a conflict blocking. */
export interface ScanWitness {
  /** The task that completed; empty for an audit. */
  wpId: string;
  tasks: TaskSet;
}

/** A conflict holds, as this sighting if there is one; or it has ended, and why. */
export type Ruling = { holds: Sighting | undefined } | { ended: string; sideGone?: boolean };

function wasResolved(stored: StoredConflict | undefined, finding: Finding): boolean {
  return stored?.status === "resolved" && isSameClash(stored.finding, finding);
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

  /** The open conflicts between pieces of work; with `taskId`, only that task's. */
  open(repo: string, taskId?: string): KeptConflict[] {
    return this.#store.conflicts.open(repo, "work", taskId);
  }

  openBetweenClaims(repo: string): KeptConflict[] {
    return this.#store.conflicts.open(repo, "claims");
  }

  /** The conflicts that reopen if a side that has gone comes back. */
  dormant(repo: string): KeptConflict[] {
    return this.#store.conflicts.dormant(repo, new Date(this.#clock().getTime() - DORMANT_MS).toISOString());
  }

  decisionsIn(repo: string): Decisions {
    const { conflicts, handoffs } = this.#store;
    return {
      // The sides play no part, since one becomes the base when it lands.
      isExcused: (finding) =>
        conflicts
          .find({ repo, status: "resolved", type: finding.type, file: finding.files[0] }, undefined, LIMITS.pageSize)
          .filter(({ finding: { rule, symbol } }) => rule === finding.rule && symbol === finding.symbol)
          .some((stored) => stored.life?.resolved?.resolution !== "fixed" && wasResolved(stored, finding)),
      wasResolved: (sighting) => wasResolved(conflicts.get(conflictId(repo, sighting)), sighting.finding),
      sidesOf: (id) => conflicts.get(id)?.subject.sides ?? [],
      handoffsOf: (name) => handoffs.involving(repo, name),
    };
  }

  /** Stores the medium and high findings, and returns their ids. */
  record(repo: string, source: ConflictSource, sightings: Sighting[], scan?: ScanWitness): string[] {
    const conflicts = conflictsAmong(repo, sightings);
    this.#store.transaction(() => {
      for (const [id, sighting] of conflicts) this.#see(id, repo, source, sighting, scan);
    });
    return [...conflicts.keys()];
  }

  /** Applies a ruling, unless the conflict has changed since it was read for it. Says whether it did. */
  settle(read: KeptConflict, ruling: Ruling, { tasks, autoClear }: { tasks: TaskSet; autoClear: boolean }): boolean {
    const { conflict_id: id, source, status, scanned, subject } = read;
    return this.#store.transaction(() => {
      const stored = this.#stored(id);
      const isAsRead =
        stored.status === status && !!stored.life?.scanned === scanned && isDeepStrictEqual(stored.subject, subject);
      if (!isAsRead) return false;
      if (status === "open") {
        if ("ended" in ruling) this.clear(id, ruling.ended, { sideGone: ruling.sideGone, evenIfBlocking: autoClear });
        else this.#update(stored, ruling.holds ?? stored);
      } else if ("holds" in ruling) {
        const scan = scanned ? { tasks, wpId: subject.sides[1].task_id ?? "" } : undefined;
        this.#see(id, stored.repo, scanned ? "scan" : source, ruling.holds ?? stored, scan);
      } else if (!ruling.sideGone) this.#endDormancy(stored);
      return true;
    });
  }

  /** A task that failed and then left the set will not come back. */
  giveUpOn(repo: string, taskIds: Set<string>): void {
    for (const { conflict_id, subject } of taskIds.size > 0 ? this.dormant(repo) : []) {
      if (subject.sides.some(({ task_id = "" }) => taskIds.has(task_id))) this.#endDormancy(this.#stored(conflict_id));
    }
  }

  /** An open conflict no longer holds. One that blocks is only marked, unless `evenIfBlocking`. */
  clear(id: string, reason: string, { sideGone = false, evenIfBlocking = false } = {}): void {
    this.#store.transaction(() => {
      const stored = this.#store.conflicts.get(id);
      if (stored?.status !== "open") return;
      const life = { ...stored.life, absent: true };
      if (!stored.blocking || evenIfBlocking) {
        this.#commit({ ...stored, status: "cleared", life: { ...life, sideGone } }, "conflict.cleared", { reason });
        this.blocks.lift(id, `the conflict cleared: ${reason}`, SERVICE_ACTOR);
      } else if (!stored.life?.absent)
        this.#commit({ ...stored, life }, "conflict.updated", { still_present: false, reason });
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
      const resolved = { resolution, note, actor, at: this.#clock().toISOString() };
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
    if (stored && wasResolved(stored, sighting.finding)) {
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

  #endDormancy(stored: StoredConflict): void {
    this.#store.conflicts.put({ ...stored, life: { ...stored.life, sideGone: false } });
  }

  #touch({ conflict_id, last_seen }: StoredConflict): void {
    const now = this.#clock();
    if (now.getTime() - Date.parse(last_seen) >= LAST_SEEN_STEP_MS)
      this.#store.conflicts.touch(conflict_id, now.toISOString());
  }

  #commit<Type extends keyof ConflictEventData>(
    stored: StoredConflict,
    type: Type,
    data: ConflictEventData[Type],
    actor: Actor = SERVICE_ACTOR,
  ): void {
    this.#store.conflicts.put(stored);
    this.#announce(stored, type, data, actor);
  }

  #announce<Type extends keyof ConflictEventData>(
    stored: StoredConflict,
    type: Type,
    data: ConflictEventData[Type],
    actor: Actor,
  ): void {
    const { repo, conflict_id, task_ids, agents } = toConflict(stored);
    this.#store.events.append({ repo, type, actor, task_ids, conflict_id, data: { ...data, agents } } as NewEvent);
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
