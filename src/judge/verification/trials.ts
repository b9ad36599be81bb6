import { someOf } from "../../base/wording.js";
import { DeconflictError } from "../../model/errors.js";
import type { Warning } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { RunProgress } from "../../model/verification.js";
import type { ReportedFailure, RunResult, Verifier } from "../../model/verifier.js";
import { isCommand, unworkable } from "../../model/verifier.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import type { FailingSet, Lab } from "../../verify/causes.js";
import { treeIn } from "../../verify/job.js";
import type { Priority } from "../../verify/queue.js";
import type { Attempted } from "../../verify/runs.js";
import { NOT_MERGED } from "../../verify/search.js";
import { concernsTypes } from "../../verify/typescript/paths.js";
import type { Work } from "../../work/work.js";
import type { GitInquiry } from "../inquiry.js";
import type { Assembler } from "./assembler.js";
import { namedBy, plainName } from "./findings.js";

/** Who waits for some runs, and what they have cost so far. */
export interface RunAccount extends RunProgress {
  /** Without one nothing is run, and a result that is not known is `NOT_KNOWN`. */
  priority?: Priority;
  signal: AbortSignal;
  onRun?(number: number, doing: string): void;
}

export const NOT_KNOWN = new DeconflictError("unavailable", "the verifier has not run on this tree yet");

const SKIPPED: RunResult = { exit_code: 0, failures: [], output: "" };

export function newAccount(
  priority: Priority | undefined,
  signal: AbortSignal = new AbortController().signal,
): RunAccount {
  return { priority, signal, runs: 0, reused: 0, doing: "" };
}

/** One verifier's runs for one answer. */
export class Trials implements Lab<Work> {
  readonly level: "types" | "verify";
  readonly #results = new Map<string, { job: Attempted; result: RunResult }>();
  readonly #concerns: (path: string) => boolean;
  /** The suspects from before this answer. */
  readonly #earlier: string[][];

  constructor(
    private readonly inquiry: GitInquiry,
    readonly verifier: Verifier,
    private readonly assembler: Assembler,
    private readonly account: RunAccount,
  ) {
    this.level = isCommand(verifier) ? "verify" : "types";
    this.#concerns = !isCommand(verifier) ? concernsTypes : verifier.paths ? claimMatcher(verifier.paths) : () => true;
    this.#earlier = inquiry.runs.suspects(inquiry.repo.name, verifier);
  }

  /** A command without `paths` applies even to work that changes nothing. */
  appliesTo(works: Work[]): boolean {
    const { verifier } = this;
    return works.some(
      (work) => (isCommand(verifier) && !verifier.paths) || this.assembler.pathsOf(work).some(this.#concerns),
    );
  }

  assemble(works: Work[], allows?: (landed: ReadonlySet<Work>, next: Work) => boolean): Promise<Work[]> {
    this.account.signal.throwIfAborted();
    return this.assembler.assemble(works, allows);
  }

  /** A command's `paths` decide only whether it starts: work outside them can still be the one at fault. */
  async run(works: Work[], attempt: number): Promise<RunResult> {
    if (!isCommand(this.verifier) && works.length > 0 && !this.appliesTo(works)) return SKIPPED;
    const tree = await this.assembler.treeOf(works);
    if (!tree) return unworkable(NOT_MERGED.code, NOT_MERGED.message);
    const result = await this.#runOn(tree, attempt, someOf(works.map(({ name }) => name)) || "the base");
    this.#noteGaps(works, result);
    return result;
  }

  /** The result on a piece of work as its author has it, without what the base has gained. */
  runOnTip({ name, commit }: Work): Promise<RunResult> {
    return this.#runOn(commit.tree, 0, `${name} as it is`);
  }

  async noteFlaky(works: Work[], { code, message }: Warning): Promise<void> {
    const tree = await this.assembler.treeOf(works);
    // Whoever asks again gets new runs.
    for (const { job } of this.#results.values()) if (job.tree.id === tree) this.inquiry.runs.forget(job);
    this.inquiry.inspection.warn(code, `${this.verifier.name}: ${message}`);
  }

  noteCauses(causes: FailingSet<Work>[]): void {
    this.#remember(causes, this.#earlier);
  }

  /** The sets among `works` that failed before, or that have an open conflict. */
  suspectsAmong(works: Work[]): Work[][] {
    const byName = new Map(works.map((work) => [plainName(work), work]));
    const conflicts = this.inquiry.policy.decisions
      .verifierConflicts()
      .filter(({ verifier }) => verifier === this.verifier.name);
    const sets = [...this.#earlier, ...conflicts.map(({ sides }) => sides.map(({ ref }) => ref))];
    return sets
      .filter((set) => set.every((name) => byName.has(name)))
      .map((set) => set.map((name) => byName.get(name) as Work));
  }

  /** A finished search has the last word on the sets among its work. */
  conclude(works: Work[], causes: FailingSet<Work>[]): void {
    const names = new Set(works.map(plainName));
    this.#remember(
      causes,
      this.#earlier.filter((set) => !set.every((name) => names.has(name))),
    );
  }

  async leads(failure: ReportedFailure, works: Work[]): Promise<{ writers: Work[]; related: Work[] }> {
    const writers = works.filter((work) => this.assembler.pathsOf(work).includes(failure.path));
    const isNamed = await namedBy(this.inquiry.git, [failure], writers);
    return {
      writers,
      related: works.filter((work) => !writers.includes(work) && this.assembler.pathsOf(work).some(isNamed)),
    };
  }

  #remember(causes: FailingSet<Work>[], others: string[][]): void {
    const sets = [...causes.map(({ items }) => items.map(plainName).sort()), ...others];
    const distinct = [...new Map(sets.map((set) => [set.join("\0"), set])).values()];
    this.inquiry.runs.noteSuspects(this.inquiry.repo.name, this.verifier, distinct.slice(0, LIMITS.culprits));
  }

  async #runOn(tree: string, attempt: number, what: string): Promise<RunResult> {
    const { account, verifier } = this;
    const { repo, runs, git } = this.inquiry;
    const key = `${tree} ${attempt}`;
    const seen = this.#results.get(key);
    if (seen) return seen.result;
    const job = { repo: repo.name, verifier, tree: treeIn(git.view.engine.objects, tree), attempt };
    let result = runs.known(job);
    if (result) account.reused++;
    else if (account.priority === undefined) throw NOT_KNOWN;
    else {
      account.doing = `${verifier.name} on ${what}${attempt > 0 ? ", again" : ""}`;
      account.onRun?.(account.runs + 1, account.doing);
      result = await runs
        .run(job, account.priority, account.signal)
        .finally(() => Object.assign(account, { doing: "" }));
      account.runs++;
    }
    if (!result.problem) this.inquiry.inspection.looked(this.level);
    this.#results.set(key, { job, result });
    return result;
  }

  /** Only of the files that the work changes. */
  #noteGaps(works: Work[], { gaps = [] }: RunResult): void {
    const { inspection } = this.inquiry;
    for (const { code, message, files } of gaps) {
      const unchecked = new Set(files);
      for (const work of works) {
        const own = this.assembler.pathsOf(work).filter((path) => unchecked.has(path));
        if (own.length === 0 && files.length > 0) continue;
        inspection.warn(
          code,
          own.length > 0
            ? `${someOf(own)} of ${work.name} ${own.length > 1 ? "were" : "was"} not type-checked`
            : message,
        );
        inspection.gap(this.level, code, files.length > 0 ? work.name : "", own);
      }
    }
  }
}
