import type { Conflict, ConflictSource, Sighting } from "../model/conflict.js";
import type { ConflictQuery } from "../model/conflict-query.js";
import { DeconflictError } from "../model/errors.js";
import { SERVICE_ACTOR } from "../model/event.js";
import { isConflict } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import { canonicalJson, digestOf } from "../store/canonical.js";
import { type StoredConflict, toConflict } from "../store/conflict-row.js";
import type { OpenConflict } from "../store/conflicts.js";
import type { Store } from "../store/store.js";

/** `last_seen` of an unchanged conflict moves no more often, so that ETags hold and most polls write nothing. */
const LAST_SEEN_STEP_MS = 60_000;

/** The same for the same repository, rule, symbol and two sides in either order. Safe as a file name. */
export function conflictId(repo: string, { finding, subject }: Sighting): string {
  const sides = subject.sides.map((side) => (side.task_id ? `task:${side.task_id}` : `ref:${side.ref}`)).sort();
  return `cf-${digestOf([repo, finding.rule, finding.symbol, sides]).slice(0, 20)}`;
}

/** The sightings that count as conflicts, by id. Of several with one id, the first of the most severe stands. */
export function conflictsAmong(repo: string, sightings: Sighting[]): Map<string, Sighting> {
  const conflicts = new Map<string, Sighting>();
  for (const sighting of sightings.filter(({ finding }) => isConflict(finding))) {
    const id = conflictId(repo, sighting);
    const earlier = conflicts.get(id);
    if (!earlier || isWorse(sighting, earlier)) conflicts.set(id, sighting);
  }
  return conflicts;
}

/** Gives conflicts their life cycle. Each change of status commits together with its event. */
export class ConflictLedger {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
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
    return toPage(found.map(toConflict), limit, (conflict) => conflict.conflict_id);
  }

  get(id: string): Conflict {
    const stored = this.#store.conflicts.get(id);
    if (!stored) throw new DeconflictError("not_found", `no conflict has the id '${id}'`);
    return toConflict(stored);
  }

  /** The open conflicts that involve commits. */
  open(repo: string): OpenConflict[] {
    return this.#store.conflicts.open(repo, false);
  }

  openBetweenClaims(repo: string): OpenConflict[] {
    return this.#store.conflicts.open(repo, true);
  }

  /** Stores the medium and high findings, and returns their ids. */
  record(repo: string, source: ConflictSource, sightings: Sighting[]): string[] {
    const conflicts = conflictsAmong(repo, sightings);
    this.#store.transaction(() => {
      for (const [id, sighting] of conflicts) this.#see(id, repo, source, sighting);
    });
    return [...conflicts.keys()];
  }

  /** Does nothing unless the conflict is open. */
  clear(id: string, reason: string): void {
    this.#store.transaction(() => {
      const stored = this.#store.conflicts.get(id);
      if (stored?.status !== "open") return;
      this.#commit({ ...stored, status: "cleared" }, "conflict.cleared", { reason });
    });
  }

  #see(id: string, repo: string, source: ConflictSource, sighting: Sighting): void {
    const now = this.#clock().toISOString();
    const seen = { finding: sighting.finding, subject: sighting.subject, last_seen: now };
    const stored = this.#store.conflicts.get(id);
    if (!stored || stored.status === "cleared") {
      const origin = stored ?? { conflict_id: id, repo, source, blocking: false, first_seen: now };
      const { evidence: _evidence, recommendation: _recommendation, task_ids: _taskIds, ...summary } = seen.finding;
      const data = { ...summary, source, reopened: stored !== undefined };
      this.#commit({ ...origin, ...seen, status: "open" }, "conflict.detected", data);
    } else if (!restates(sighting, stored)) {
      this.#store.conflicts.put({ ...stored, ...seen });
    } else if (Date.parse(now) - Date.parse(stored.last_seen) >= LAST_SEEN_STEP_MS) {
      this.#store.conflicts.touch(id, now);
    }
  }

  #commit(stored: StoredConflict, type: string, data: Record<string, unknown>): void {
    this.#store.conflicts.put(stored);
    const { repo, conflict_id, task_ids, agents } = toConflict(stored);
    this.#store.events.append({ repo, type, actor: SERVICE_ACTOR, task_ids, conflict_id, data: { ...data, agents } });
  }
}

/**
 * Whether a sighting adds nothing to the stored one. A dispatcher that polls both branches of a pair sees the
 * conflict from each side, or against each base, in turn, and the stored wording must not flip each time.
 */
function restates(sighting: Sighting, stored: Sighting): boolean {
  const [now, before] = [sighting.subject, stored.subject];
  if (canonicalJson(now) === canonicalJson(before))
    return canonicalJson(sighting.finding) === canonicalJson(stored.finding);
  const baseMoved = now.base?.ref === before.base?.ref && now.base?.sha !== before.base?.sha;
  const sameSides = [before.sides, before.sides.toReversed()].some(
    (sides) => canonicalJson(sides) === canonicalJson(now.sides),
  );
  return sameSides && !baseMoved && !isWorse(sighting, stored);
}

function isWorse(sighting: Sighting, other: Sighting): boolean {
  return sighting.finding.severity === "high" && other.finding.severity !== "high";
}
