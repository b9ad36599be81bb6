import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { RunAccount } from "../../judge/verification/trials.js";
import { newAccount } from "../../judge/verification/trials.js";
import { SERVICE_ACTOR } from "../../model/access.js";
import { asDeconflictError, DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Clock, Log } from "../../model/settings.js";
import type { SearchAnswer, TreeAnswer, Verification, VerificationRecord } from "../../model/verification.js";
import type { Store } from "../../store/store.js";
import { PRIORITY } from "../../verify/queue.js";
import type { Work } from "../../work/work.js";
import { taskIdsOf } from "../../work/work.js";
import type { CheckContext } from "../checks/context.js";
import type { Follower } from "../follower.js";
import type { Culprit } from "./culprits.js";
import { culpritsNow } from "./culprits.js";
import type { Verified } from "./inspect.js";
import { inspectSearch, inspectVerify, pendingSearch, pendingVerdict } from "./inspect.js";

/** More searches at once would only take turns at the runs, and all end later. */
const SEARCHES_AT_ONCE = 4;

interface Runtime {
  name: string;
  follower: Pick<Follower, "conflictsStored" | "afterVerification">;
  context(worktree?: string): CheckContext;
}

/** What the service verifies unasked. */
export interface Unasked {
  isChosen(work: Work): boolean;
  signal: AbortSignal;
}

interface Open {
  record: VerificationRecord;
  account: RunAccount;
  ended: Promise<void>;
}

/** Runs one repository's verifications, and stores what they saw. One that a stop cuts short goes on at the next start. */
export class VerificationDesk {
  readonly #open = new Map<string, Open>();
  readonly #searches = pLimit(SEARCHES_AT_ONCE);
  readonly #stopping = new AbortController();

  constructor(
    private readonly runtime: Runtime,
    private readonly deps: { store: Store; ledger: ConflictLedger; clock: Clock; log: Log },
  ) {
    setMaxListeners(0, this.#stopping.signal);
  }

  resume(): void {
    const { verifications } = this.deps.store;
    for (const record of verifications.unfinished(this.runtime.name)) {
      if (record.answer.origin === "request") this.#start(record);
      else verifications.remove(record.answer.verification_id);
    }
  }

  /** Stores a request, and returns its id. */
  accept(request: VerificationRecord["request"], worktree?: string, unasked?: Unasked): string {
    if (this.#open.size >= LIMITS.openVerifications) {
      const message = `the limit of ${LIMITS.openVerifications} verifications at once is reached`;
      throw new DeconflictError("unavailable", message, { hint: "try again shortly" });
    }
    const answer: Verification = {
      ...("topic_ref" in request ? pendingVerdict(request) : pendingSearch(request)),
      verification_id: `vf-${randomUUID()}`,
      repo: this.runtime.name,
      origin: unasked ? "background" : "request",
      status: "queued",
      created_at: this.deps.clock().toISOString(),
      conflict_ids: [],
      runs: 0,
      reused: 0,
      doing: "",
    };
    const record = { request, worktree, answer };
    this.deps.store.verifications.put(record);
    this.#start(record, unasked);
    return answer.verification_id;
  }

  /** Undefined unless it is queued or running. */
  progressOf(id: string): Verification | undefined {
    const open = this.#open.get(id);
    if (!open) return undefined;
    const { runs, reused, doing } = open.account;
    return { ...open.record.answer, runs, reused, doing };
  }

  async ended(id: string): Promise<void> {
    await this.#open.get(id)?.ended;
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new DeconflictError("unavailable", "the service is stopping"));
    await Promise.all([...this.#open.values()].map(({ ended }) => ended));
  }

  #start(record: VerificationRecord, unasked?: Unasked): void {
    const id = record.answer.verification_id;
    const isGate = "topic_ref" in record.request;
    const priority = unasked ? PRIORITY.background : isGate ? PRIORITY.gate : PRIORITY.request;
    const account = newAccount(priority, unasked?.signal ?? this.#stopping.signal);
    const run = () => this.#run(record, account, unasked);
    const ended = (isGate || unasked ? run() : this.#searches(run))
      .catch((err) => this.deps.log.error({ err, repo: this.runtime.name }, "cannot store a verification"))
      .finally(() => this.#open.delete(id));
    this.#open.set(id, { record, account, ended });
  }

  async #run(record: VerificationRecord, account: RunAccount, unasked?: Unasked): Promise<void> {
    const { request, worktree } = record;
    const started = performance.now();
    record.answer.status = "running";
    let verified: Verified<TreeAnswer | SearchAnswer>;
    let culprits: Culprit[] = [];
    try {
      account.signal.throwIfAborted();
      const context = this.runtime.context(worktree);
      verified = await ("topic_ref" in request
        ? inspectVerify(context, request, account)
        : inspectSearch(context, request, account, unasked?.isChosen));
      const { base, breaks } = verified;
      if (base && breaks.length > 0) culprits = await culpritsNow(this.runtime.context(), base, breaks);
      if (base) await this.runtime.follower.afterVerification();
    } catch (thrown) {
      if (account.signal.aborted) return unasked && this.deps.store.verifications.remove(record.answer.verification_id);
      const { explanation: error, code: error_code } = asDeconflictError(thrown);
      verified = { answer: { ...record.answer, error, error_code }, breaks: [] };
    }
    this.#store(record, verified, culprits, account, Math.round(performance.now() - started));
  }

  /** The conflicts, their blocks and the end of the verification are one transaction. */
  #store(
    record: VerificationRecord,
    { answer, base, breaks }: Verified<TreeAnswer | SearchAnswer>,
    culprits: Culprit[],
    { runs, reused }: RunAccount,
    duration_ms: number,
  ): void {
    const { store, ledger, clock } = this.deps;
    const { verification_id, repo, origin } = record.answer;
    const { outcome, base_sha, error } = answer;
    const { tasks } = this.runtime.context();
    store.transaction(() => {
      const conflict_ids = culprits.flatMap(({ sightings, completed }) =>
        ledger.record(repo, "verify", sightings, completed === undefined ? undefined : { wpId: completed, tasks }),
      );
      this.runtime.follower.conflictsStored(conflict_ids);
      if (origin === "background" && runs === 0) return store.verifications.remove(verification_id);
      const status = base || outcome !== "unknown" ? "done" : "failed";
      const end = { status, runs, reused, conflict_ids, finished_at: clock().toISOString() } as const;
      store.verifications.put({ ...record, answer: { ...record.answer, ...answer, ...end } });
      const failing = breaks.map(({ works }) => works.map(({ name }) => name));
      store.events.append({
        repo,
        type: "verification.completed",
        actor: SERVICE_ACTOR,
        task_ids: taskIdsOf(...breaks.flatMap(({ works }) => works)),
        data: {
          verification_id,
          origin,
          status,
          outcome,
          base_sha,
          failing,
          conflict_ids,
          runs,
          reused,
          duration_ms,
          error,
        },
      });
    });
  }
}
