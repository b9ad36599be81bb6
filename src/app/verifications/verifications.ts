import { setTimeout as sleep } from "node:timers/promises";
import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Page, PageQuery } from "../../model/page.js";
import { toPage } from "../../model/page.js";
import type { Verification, VerificationRecord } from "../../model/verification.js";
import type { Store } from "../../store/store.js";
import type { Repos } from "../repos.js";
import { requireKnown } from "./inspect.js";

/** The way in to verifications, and their record. */
export class Verifications {
  constructor(private readonly deps: { repos: Repos; store: Store }) {}

  /** The verification as soon as it has ended, or as it stands after `waitMs`. */
  async submit(request: VerificationRecord["request"], waitMs: number): Promise<Verification> {
    const { runtime, worktree } = await this.deps.repos.locate(request);
    requireKnown(runtime.repo.settings, request.verifier);
    return this.wait(runtime.desk.accept(request, worktree), waitMs);
  }

  async wait(id: string, ms: number): Promise<Verification> {
    const desk = this.deps.repos.named(this.get(id).repo)?.desk;
    const over = new AbortController();
    if (desk && ms > 0) await Promise.race([desk.ended(id), sleep(ms, undefined, over)]).finally(() => over.abort());
    return this.get(id);
  }

  get(id: string): Verification {
    const record = this.deps.store.verifications.get(id);
    if (record) return this.#view(record);
    const hint = `only a repository's newest ${LIMITS.keptVerifications} are kept`;
    throw new DeconflictError("not_found", `no verification has the id '${id}'`, { hint });
  }

  list(query: Partial<PageQuery> & { repo?: string }): Page<Verification> {
    const { verifications } = this.deps.store;
    const { limit = LIMITS.defaultPageSize, after } = query;
    if (after !== undefined && !verifications.get(after))
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of verifications", {
        field: "after",
      });
    const items = verifications.find(query, limit + 1).map((record) => this.#view(record));
    return toPage(items, limit, ({ verification_id }) => verification_id);
  }

  #view({ answer }: VerificationRecord): Verification {
    return (
      (!answer.finished_at && this.deps.repos.named(answer.repo)?.desk.progressOf(answer.verification_id)) || answer
    );
  }
}
