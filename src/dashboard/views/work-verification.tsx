import type { Page } from "../../model/page.js";
import type { RepoInfo } from "../../model/repo.js";
import type { Verification } from "../../model/verification.js";
import type { WorkItem } from "../../model/work.js";
import { href } from "../route.js";

interface RefResult {
  verification: Verification;
  ref: string;
  /** Missing from the searches of an earlier release. */
  sha?: string;
  kind: "passed" | "failed" | "unknown";
  text: string;
}

export interface WorkResults {
  /** By repository and ref, newest first. */
  byRef: Map<string, RefResult[]>;
  /** Whether older verifications were left unread. */
  more: boolean;
}

export function ranNothing({ warnings, runs, reused }: Verification): boolean {
  return runs + reused === 0 || warnings.some(({ code }) => code === "verifiers_skipped");
}

function resultsIn(verification: Verification): Omit<RefResult, "verification">[] {
  const unknown = { kind: "unknown", text: "could not be verified" } as const;
  const failed = { kind: "failed", text: "fails alone" } as const;
  function passed(ref: string): Pick<RefResult, "kind" | "text"> {
    if (ranNothing(verification)) return { kind: "unknown", text: "no verifier applies" };
    const hasGap = verification.coverage.gaps.some((gap) => gap.ref === ref || gap.ref === "");
    return hasGap ? { kind: "unknown", text: "passed in part" } : { kind: "passed", text: "passed" };
  }
  if ("topic_ref" in verification) {
    const { topic_ref: ref, topic_sha: sha, outcome, error } = verification;
    return [{ ref, sha, ...(verification.passed ? passed(ref) : outcome === "conflict" && !error ? failed : unknown) }];
  }
  const shas = new Map(verification.commits?.map(({ ref, sha }) => [ref, sha]));
  return [
    ...verification.broken_alone.map(({ ref }) => ({ ref, ...failed })),
    ...verification.culprits.flatMap(({ refs }) =>
      refs.map((ref) => ({
        ref,
        ...failed,
        text: `fails with ${refs.filter((other) => other !== ref).join(" and ")}`,
      })),
    ),
    ...verification.unverified.map(({ ref }) => ({ ref, ...unknown })),
    ...verification.verified.map((ref) => ({ ref, ...passed(ref) })),
  ].map((result) => ({ ...result, sha: shas.get(result.ref) }));
}

const keyOf = (repo: string, ref: string) => `${repo}\0${ref.replace(/^refs\/heads\//, "")}`;

export function resultsOf({ items, next }: Page<Verification>): WorkResults {
  const byRef: WorkResults["byRef"] = new Map();
  for (const verification of items.filter(({ finished_at }) => finished_at)) {
    for (const result of resultsIn(verification)) {
      const key = keyOf(verification.repo, result.ref);
      byRef.set(key, [...(byRef.get(key) ?? []), { ...result, verification }]);
    }
  }
  return { byRef, more: next !== null };
}

function resultFor(work: WorkItem, results: WorkResults): RefResult | undefined {
  const known = results.byRef.get(keyOf(work.repo, work.ref)) ?? [];
  return known.find(({ sha }) => sha === work.sha) ?? known[0];
}

/** Whether the newest verification of its present commit failed. */
export function failsNow(work: WorkItem, results: WorkResults): boolean {
  const result = resultFor(work, results);
  return result?.kind === "failed" && result.sha === work.sha;
}

/** Green only for a pass of the work as it is now, on its target as that is now, with no clash open. */
export function WorkVerification({
  work,
  results,
  repo,
  hasClash,
}: {
  work: WorkItem;
  results: WorkResults;
  repo?: RepoInfo;
  /** Whether its code is in an open conflict. A pass does not undo that: it may have run without the other side. */
  hasClash: boolean;
}) {
  const result = resultFor(work, results);
  if (!result) return <span class="quiet">{results.more ? "no recent result" : "not verified"}</span>;
  const { verification_id, base_ref, base_sha } = result.verification;
  const isOnBase = work.target === repo?.base_branch;
  const doubts = [
    result.sha !== work.sha && (result.sha ? "at another commit" : "at an unknown commit"),
    base_sha !== "" && !(isOnBase && base_sha === repo.base_sha) && `on ${base_ref} at ${base_sha.slice(0, 7)}`,
    work.uncommitted && "without its uncommitted changes",
    result.kind === "passed" && hasClash && "but a conflict is open",
  ].filter(Boolean);
  const isFailing = failsNow(work, results);
  const isSound = result.kind === "passed" && doubts.length === 0;
  return (
    <>
      <a class={isSound ? "sound" : isFailing ? "failing" : undefined} href={href(`verifications/${verification_id}`)}>
        {isSound ? "✓ " : isFailing && "✗ "}
        {result.text}
      </a>
      <div class="quiet">{doubts.join(", ")}</div>
    </>
  );
}
