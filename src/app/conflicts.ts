import { someOf } from "../base/wording.js";
import type { ConflictLedger } from "../conflicts/ledger.js";
import { currentCaller, requireRole } from "../model/access.js";
import type { Conflict, ConflictPage, ResolvedConflict, ResolveRequest } from "../model/conflict.js";
import type { ConflictQuery } from "../model/conflict-query.js";
import { DeconflictError } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import type { Store } from "../store/store.js";
import type { Repos } from "./repos.js";

/** The conflicts, as people read and decide them. */
export class Conflicts {
  constructor(private readonly deps: { repos: Repos; ledger: ConflictLedger; store: Store }) {}

  list(query: Partial<ConflictQuery>): ConflictPage {
    return this.deps.ledger.list(query);
  }

  get(id: string): Conflict {
    return this.deps.ledger.get(id);
  }

  async resolve(id: string, request: ResolveRequest): Promise<ResolvedConflict> {
    const { repos, ledger, store } = this.deps;
    const { resolution, note, revision, whole_cause } = request;
    requireRole("reviewer", "resolving a conflict");
    const actor = currentCaller()?.name ?? request.actor;
    if (!actor) throw new DeconflictError("invalid_request", "actor is required", { field: "actor" });
    const seen = requireOpen(ledger.get(id));
    const withCause = ({ repo, cause_id, conflict_id }: Conflict) => {
      const others = whole_cause ? ledger.list({ repo, cause_id, limit: LIMITS.matrixPairs }).items : [];
      return [...new Set([conflict_id, ...others.map((other) => other.conflict_id)])];
    };
    // The decision is about the lines as they are, and those may have changed within the last moment.
    if (revision !== undefined || resolution === "fixed")
      await repos.named(seen.repo)?.follower.refresh(withCause(seen));

    return store.transaction(() => {
      const current = requireOpen(ledger.get(id));
      if (revision !== undefined && revision !== current.revision) {
        const message = `conflict ${id} is at revision ${current.revision}, not ${revision}`;
        throw new DeconflictError("conflict_changed", message, {
          field: "revision",
          hint: "read it again, and judge the lines as they are now",
        });
      }
      const resolved_ids = withCause(current);
      const present = resolution === "fixed" ? resolved_ids.filter((each) => ledger.get(each).still_present) : [];
      for (const each of resolved_ids) ledger.resolve(each, { resolution, note, actor });
      const message = `the clash of ${someOf(present)} is still present, although it was resolved as fixed`;
      return {
        ...ledger.get(id),
        resolved_ids,
        warnings: present.length > 0 ? [{ code: "still_present", message }] : [],
      };
    });
  }
}

function requireOpen(conflict: Conflict): Conflict {
  const { conflict_id, status } = conflict;
  if (status !== "open") throw new DeconflictError("not_open", `conflict ${conflict_id} is already ${status}`);
  return conflict;
}
