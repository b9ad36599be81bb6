import { isDeepStrictEqual } from "node:util";
import type { Actor } from "../model/access.js";
import { SERVICE_ACTOR } from "../model/access.js";
import type { Conflict, ConflictPage, ConflictSource, Sighting } from "../model/conflict.js";
import { everySide } from "../model/conflict.js";
import type { ConflictQuery } from "../model/conflict-query.js";
import { DeconflictError } from "../model/errors.js";
import type { ConflictEventData, NewEvent } from "../model/event.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import type { Life } from "../store/conflict-row.js";
import { type StoredConflict, toConflict } from "../store/conflict-row.js";
import { DORMANT_MS, type KeptConflict } from "../store/conflicts.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import { Blocks } from "./blocks.js";
import { withCause } from "./causes.js";
import { wasResolved } from "./decisions.js";
import { ConflictIds, isAgainstBase, isSameClash, restates } from "./identity.js";

/** `last_seen` of an unchanged conflict moves no more often, so that ETags hold and most polls write nothing. */
const LAST_SEEN_STEP_MS = 60_000;

/** A scan as the witness of its sightings. Only a scan makes a conflict blocking. */
export interface ScanWitness {
  /** The task that completed; empty for an audit. */
  wpId: string;
  tasks: TaskSet;
}

/**
 * A conflict holds, as this sighting if there is one; or it has ended, and why. One that `goesOn` has lost a side to the
 * base, and ends only if the other side's conflict with the base is known already.
 */
export type Ruling = { holds: Sighting | undefined } | { ended: string; sideGone?: boolean; goesOn?: Sighting };

export interface SettleOptions {
  tasks: TaskSet;
  /** The sides were compared as the service watches them. */
  watched: boolean;
  /** Which conflicts a ruling may end. The others are only marked as absent. */
  mayEnd: "all" | "non-blocking" | "none";
}

function revisionOf({ life, finding: before }: StoredConflict, finding: Finding): number {
  return (life?.revision ?? 1) + Number(!isSameClash(before, finding));
}

/** A blocking conflict keeps both its tasks as sides when one has landed, and takes only the lines from a clash with the base. */
function asKeptBy(stored: StoredConflict, sighting: Sighting): Sighting {
  const { blocking, subject, finding } = stored;
  if (!blocking || isAgainstBase(subject) || !isAgainstBase(sighting.subject)) return sighting;
  const { files, evidence } = sighting.finding;
  return { subject, finding: isSameClash(finding, sighting.finding) ? finding : { ...finding, files, evidence } };
}

/** Gives conflicts their life cycle. Each change of status commits together with its events and blocks. */
export class ConflictLedger {
  readonly blocks: Blocks;
  readonly ids: ConflictIds;
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    this.ids = new ConflictIds(store.conflicts);
    this.blocks = new Blocks(store, clock);
  }

  list(query: Partial<ConflictQuery>): ConflictPage {
    const { status = "open", limit = LIMITS.defaultPageSize, after } = query;
    const cursor = after === undefined ? undefined : this.#store.conflicts.cursorAt(after);
    if (after !== undefined && !cursor) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of conflicts", {
        field: "after",
      });
    }
    const found = this.#store.conflicts.find({ ...query, status }, cursor, limit + 1);
    const items = found.map((stored) => this.#view(stored));
    const page = toPage(items, limit, (conflict) => conflict.conflict_id);
    return query.count === "true" ? { ...page, total: this.#store.conflicts.count({ ...query, status }) } : page;
  }

  get(id: string): Conflict {
    return this.#view(this.#stored(id));
  }

  /** The open conflicts between pieces of work; with `taskId`, only that task's. */
  open(repo: string, taskId?: string): KeptConflict[] {
    return this.#store.conflicts.open(repo, "work", taskId);
  }

  openOn(repo: string, ref: string): KeptConflict[] {
    return this.#store.conflicts.openOn(repo, ref);
  }

  openBetweenClaims(repo: string): KeptConflict[] {
    return this.#store.conflicts.open(repo, "claims");
  }

  /** The conflicts that reopen if a side that has gone comes back. */
  dormant(repo: string): KeptConflict[] {
    return this.#store.conflicts.dormant(repo, new Date(this.#clock().getTime() - DORMANT_MS).toISOString());
  }

  /** Stores the medium and high findings, and returns their ids. */
  record(repo: string, source: ConflictSource, sightings: Sighting[], scan?: ScanWitness): string[] {
    return this.recordAs(repo, source, this.ids.among(repo, sightings, scan !== undefined), scan);
  }

  /** The same, for sightings whose ids have just been found. */
  recordAs(repo: string, source: ConflictSource, conflicts: Map<string, Sighting>, scan?: ScanWitness): string[] {
    this.#store.transaction(() => {
      for (const [id, sighting] of conflicts) this.#see(id, repo, source, sighting, scan);
    });
    return [...conflicts.keys()];
  }

  /** Several changes with one write to the disk. */
  together<T>(changes: () => T): T {
    return this.#store.transaction(changes);
  }

  /** Applies a ruling, unless the conflict has changed since it was read for it. Says whether it did. */
  settle(read: KeptConflict, ruling: Ruling, { tasks, watched, mayEnd }: SettleOptions): boolean {
    const { conflict_id: id, source, status, scanned, subject } = read;
    return this.#store.transaction(() => {
      const stored = this.#stored(id);
      const isAsRead =
        stored.status === status && !!stored.life?.scanned === scanned && isDeepStrictEqual(stored.subject, subject);
      if (!isAsRead) return false;
      if ("holds" in ruling && status === "open") {
        // Two ids can meet, as when a check comes before a branch's new name has been noted.
        const twin = watched && ruling.holds && this.#twinOf(stored, ruling.holds);
        if (twin) this.clear(id, `it is the same as conflict ${twin}`, { mayEnd });
        else this.#update(stored, ruling.holds ?? stored, watched);
      } else if ("holds" in ruling) {
        const scan = scanned ? { tasks, wpId: subject.sides[1].task_id ?? "" } : undefined;
        const sighting = ruling.holds ?? stored;
        if (this.#twinOf(stored, sighting)) this.#endDormancy(stored);
        else this.#see(id, stored.repo, scanned ? "scan" : watched ? "watch" : source, sighting, scan);
      } else if (status !== "open") {
        if (!ruling.sideGone) this.#endDormancy(stored);
      } else if (!(ruling.goesOn && this.#goOn(stored, ruling.goesOn, watched))) {
        this.clear(id, ruling.ended, { sideGone: ruling.sideGone, mayEnd });
      }
      return true;
    });
  }

  /** A task that failed and then left the set will not come back. */
  giveUpOn(repo: string, taskIds: Set<string>): void {
    for (const { conflict_id, subject } of taskIds.size > 0 ? this.dormant(repo) : []) {
      if (everySide(subject).some(({ task_id = "" }) => taskIds.has(task_id)))
        this.#endDormancy(this.#stored(conflict_id));
    }
  }

  /** An open conflict no longer holds. One that may not end is only marked. */
  clear(
    id: string,
    reason: string,
    { sideGone = false, mayEnd = "non-blocking" as SettleOptions["mayEnd"] } = {},
  ): void {
    this.#store.transaction(() => {
      const stored = this.#store.conflicts.get(id);
      if (stored?.status !== "open") return;
      const life = { ...stored.life, absent: true, absentReason: reason };
      if (mayEnd === "all" || (mayEnd === "non-blocking" && !stored.blocking)) {
        this.#commit({ ...stored, status: "cleared", life: { ...life, sideGone } }, "conflict.cleared", { reason });
        this.blocks.lift(id, `the conflict cleared: ${reason}`, SERVICE_ACTOR);
      } else if (stored.life?.absentReason !== reason)
        this.#commit({ ...stored, life }, "conflict.updated", { still_present: false, reason });
    });
  }

  /** Ends an open conflict as a person has decided. */
  resolve(id: string, resolved: Omit<NonNullable<Life["resolved"]>, "at">): void {
    const { resolution, note, actor } = resolved;
    const stored = this.#stored(id);
    const life = { ...stored.life, resolved: { ...resolved, at: this.#clock().toISOString() } };
    this.#commit({ ...stored, status: "resolved", life }, "conflict.resolved", { resolution, note }, actor);
    this.blocks.lift(id, `${actor} resolved the conflict as ${resolution}`, actor);
  }

  #see(id: string, repo: string, source: ConflictSource, sighting: Sighting, scan: ScanWitness | undefined): void {
    const stored = this.#store.conflicts.get(id);
    const blocking = scan !== undefined && sighting.finding.severity === "high";
    const open = stored?.status === "open";
    const watched = source === "watch";
    if (stored && wasResolved(stored, sighting.finding)) {
      this.#touch(stored);
    } else if (!open || (scan && !stored.life?.scanned) || (blocking && !stored.blocking)) {
      const now = this.#clock().toISOString();
      const origin = stored ?? { conflict_id: id, repo, source, first_seen: now };
      const { finding, subject } = sighting;
      const life = {
        scanned: scan !== undefined,
        watched,
        cause: stored?.life?.cause,
        revision: stored && revisionOf(stored, finding),
      };
      const detected = withCause(this.#store.conflicts, {
        ...origin,
        finding,
        subject,
        last_seen: now,
        status: "open",
        blocking,
        life,
      });
      const {
        evidence: _evidence,
        recommendation: _recommendation,
        actions: _actions,
        task_ids: _taskIds,
        ...summary
      } = finding;
      const how = { source: origin.source, seen_by: source, wp_id: scan?.wpId, reopened: !!stored && !open };
      this.#commit(detected, "conflict.detected", { ...summary, ...how, blocking });
      if (open && life.revision !== (stored.life?.revision ?? 1)) this.#announceChange(detected);
      if (blocking) this.#escalate(detected, scan);
    } else if (stored.life?.scanned ? !scan : stored.life?.watched && !watched) {
      // A scan knows what others do not, such as a handoff, and watching sees both landing orders, so their account stands.
      this.#touch(stored);
    } else {
      this.#update(stored, asKeptBy(stored, sighting), watched);
      if (scan && stored.blocking) this.blocks.extend(this.#stored(id), scan.tasks);
    }
  }

  /** Makes a conflict the one that its waiting side has with the base. */
  #goOn(stored: StoredConflict, withBase: Sighting, watched: boolean): boolean {
    const { repo, conflict_id, blocking } = stored;
    const hasTwin = this.#twinOf(stored, withBase) !== undefined;
    if (hasTwin && !blocking) return false;
    if (!hasTwin) this.ids.alias(repo, withBase, conflict_id);
    this.#update(stored, asKeptBy(stored, withBase), watched);
    return true;
  }

  /** The other open conflict that this sighting belongs to, if there is one. */
  #twinOf({ repo, conflict_id, life }: StoredConflict, sighting: Sighting): string | undefined {
    const id = this.ids.of(repo, sighting, life?.scanned);
    return id !== conflict_id && this.#store.conflicts.get(id)?.status === "open" ? id : undefined;
  }

  #escalate(stored: StoredConflict, { tasks, wpId }: ScanWitness): void {
    this.blocks.extend(stored, tasks);
    this.#announce(stored, "conflict.escalated", { conflict: this.#view(stored), wp_id: wpId }, SERVICE_ACTOR);
  }

  #update(stored: StoredConflict, sighting: Sighting, watched: boolean): void {
    const { finding, subject } = sighting;
    const before = stored.life ?? {};
    if (!before.absent && watched === !!before.watched && restates(sighting, stored)) {
      this.#touch(stored);
      return;
    }
    const life = { ...before, absent: false, absentReason: undefined, watched, revision: revisionOf(stored, finding) };
    const hasChanged = life.revision !== (before.revision ?? 1);
    const seen = { ...stored, finding, subject, life, last_seen: this.#clock().toISOString() };
    const isAsCaused =
      before.anchors &&
      !hasChanged &&
      finding.severity === stored.finding.severity &&
      isDeepStrictEqual(finding.refs, stored.finding.refs);
    const updated = isAsCaused ? seen : withCause(this.#store.conflicts, seen);
    this.#store.conflicts.put(updated);
    if (before.absent) this.#announce(updated, "conflict.updated", { still_present: true }, SERVICE_ACTOR);
    if (hasChanged) this.#announceChange(updated);
  }

  #announceChange(stored: StoredConflict): void {
    const { revision, description, files, refs, severity, uncommitted } = toConflict(stored);
    this.#announce(
      stored,
      "conflict.changed",
      { revision, description, files, refs, severity, uncommitted },
      SERVICE_ACTOR,
    );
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
    const pulls = this.ids.pullsOf(stored.repo, stored.finding.refs);
    return {
      ...toConflict(stored),
      ...(pulls.length > 0 && { pull_requests: pulls }),
      blocked_wp_ids: stored.blocking ? this.blocks.heldBy(stored.conflict_id) : [],
    };
  }
}
