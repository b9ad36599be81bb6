import { digestOf } from "../../base/canonical.js";
import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { type Page, type PageQuery, toPage } from "../../model/page.js";
import type { Handoff, HandoffRequest } from "../../model/scan.js";
import type { Clock } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import { readClaim } from "../../tasks/input.js";
import type { Repos } from "../repos.js";

export class Handoffs {
  constructor(private readonly deps: { repos: Repos; store: Store; clock: Clock }) {}

  /** The same handoff again returns the first. */
  async record(request: HandoffRequest): Promise<Handoff> {
    const { repos, store, clock } = this.deps;
    const { from, to, note = "" } = request;
    if (from === to) throw new DeconflictError("invalid_request", "from and to are the same", { field: "to" });
    const runtime = await repos.select(request);
    const { repo } = runtime;
    const files = readClaim(request.files ?? [], await repo.roots()).paths;
    const terms = { repo: repo.name, from, to, files, note };
    const handoff_id = `ho-${digestOf(terms).slice(0, 20)}`;
    const earlier = store.handoffs.involving(repo.name, from).find((other) => other.handoff_id === handoff_id);
    if (earlier) return earlier;
    const handoff = { handoff_id, ...terms, at: clock().toISOString() };
    store.transaction(() => {
      store.handoffs.add(handoff);
      const data = { handoff_id, from, to, files, note };
      store.events.append({ repo: repo.name, type: "handoff.recorded", task_ids: [from, to], data });
    });
    runtime.follower.unsettle();
    return handoff;
  }

  list({ repo, after, limit = LIMITS.defaultPageSize }: Partial<PageQuery> & { repo?: string }): Page<Handoff> {
    if (after !== undefined && !this.deps.store.handoffs.has(after)) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of handoffs", {
        field: "after",
      });
    }
    return toPage(this.deps.store.handoffs.find({ repo, after }, limit + 1), limit, ({ handoff_id }) => handoff_id);
  }
}
