import { groupBy, zip } from "../../base/collections.js";
import type { OpenPull, View } from "../../git/index.js";
import { compareAll } from "../../judge/compare-all.js";
import type { Pairing, RepoContext } from "../../judge/inquiry.js";
import { stoppingFiles, stopsLanding } from "../../judge/inquiry.js";
import type { Inspection } from "../../judge/inspection.js";
import type { Coverage } from "../../model/coverage.js";
import { type Finding, isConflict } from "../../model/finding.js";
import { PULL } from "../../model/forge.js";
import { resolveWork } from "../../work/survey.js";
import { type AnyWork, hasCommit, type Work } from "../../work/work.js";
import { inspectionFor } from "../checks/context.js";

/** How a commit on the forge stands with its target and with the other pull requests. */
export interface PullStanding {
  sha: string;
  target: string;
  /** What findings call it. */
  name: string;
  /** Absent for a merge group. */
  pull?: OpenPull;
  /** The files that keep it from landing. */
  stoppedBy?: string[];
  /** The code of what kept it from being inspected. */
  error?: string;
  /** `rival` is absent where the other side is the target. */
  collisions: { finding: Finding; rival?: OpenPull }[];
  coverage: Coverage;
  /** Every comparison finished, so a collision that is not listed has ended. */
  isFinal: boolean;
}

/** GitHub names a merge group's branch after its target, its pull request, and the commit that it is built on. */
const MERGE_GROUP = /^gh-readonly-queue\/(.+)\/pr-(\d+)-([0-9a-f]+)$/;

export function mergeGroupsIn({ refs }: View) {
  const prefix = refs.pushedRef("");
  return refs.expand(`${prefix}gh-readonly-queue/*`).flatMap(({ fullName }) => {
    const [, target, number, start] = MERGE_GROUP.exec(fullName.slice(prefix.length)) ?? [];
    return target && start ? [{ sha: refs.oid(fullName) ?? "", target, topic: PULL + number, start }] : [];
  });
}

/** Judges only what was pushed to the forge, with no task's or agent's name, so that nothing local can be told there. */
export async function standingsOf(context: RepoContext, view: View): Promise<PullStanding[]> {
  const standings: PullStanding[] = [];
  for (const [target, pulls] of groupBy(view.refs.forge?.pulls ?? [], ({ target }) => target)) {
    const [base, ...heads] = await resolveWork(view, [
      { name: target, fullName: view.refs.pushedRef(target), role: "base" },
      ...pulls.map(({ number }) => ({ name: PULL + number, role: "topic" as const })),
    ]);
    const fetched = zip(pulls, heads).flatMap(([pull, head]) =>
      hasCommit(head) ? [[{ ...head, name: pull.work }, pull] as const] : [],
    );
    standings.push(...(await judge(context, view, base as AnyWork, new Map(fetched))));
  }
  for (const { sha, target, topic, start } of mergeGroupsIn(view)) {
    const [ahead, head, tip, whole] = await resolveWork(view, [
      { name: start, role: "base" },
      { name: topic, role: "topic" },
      { name: target, fullName: view.refs.pushedRef(target), role: "base" },
      { name: sha, role: "topic" },
    ]);
    // The name's form is not promised. Were its commit the pull request's own, nothing would be compared.
    const isBuiltOn = ahead?.commit && head?.commit && ahead.commit.sha !== head.commit.sha;
    const [base, work] = (isBuiltOn ? [ahead, head] : [tip, whole]) as [AnyWork, AnyWork];
    const [standing] = hasCommit(work)
      ? await judge(context, view, { ...base, name: target }, new Map([[work, undefined]]))
      : [];
    if (standing) standings.push({ ...standing, sha });
  }
  return standings;
}

/** A pull request that could not be fetched. */
export function unreadStanding(pull: OpenPull, error: string): PullStanding {
  const coverage = { levels: [], complete: false, gaps: [] };
  return {
    sha: pull.headSha,
    target: pull.target,
    name: pull.work,
    pull,
    error,
    collisions: [],
    coverage,
    isFinal: false,
  };
}

async function judge(
  context: RepoContext,
  view: View,
  base: AnyWork,
  pulls: Map<Work, OpenPull | undefined>,
): Promise<PullStanding[]> {
  const inspection = inspectionFor(context, {});
  const works = [...pulls.keys()];
  inspection.ran();
  if (base.error) inspection.fail(base.error);
  const all = hasCommit(base)
    ? await compareAll({ ...context, inspection, git: { view, base } }, works).catch(
        (error) => void inspection.fail(error),
      )
    : undefined;
  if (all?.truncated) inspection.gap("merge", "pairs_truncated");
  const byName = new Map(works.map((work) => [work.name, pulls.get(work)]));
  const sides = [...(all?.withBase ?? []), ...(all?.pairs ?? [])].flatMap((pairing) => [
    { own: pairing.second.name, other: pairing.first, pairing },
    ...(pairing.first === base ? [] : [{ own: pairing.first.name, other: pairing.second, pairing }]),
  ]);
  const byOwn = groupBy(sides, ({ own }) => own);
  const { coverage } = inspection.conclude(false);
  const isCutShort = coverage.gaps.some(({ code }) => /^(?:analysis_|pairs_truncated)/.test(code));
  const isAllFetched = view.refs.forgeWarnings().length === 0;
  return works.map((work) => {
    const own = byOwn.get(work.name) ?? [];
    const gaps = coverage.gaps.filter(({ ref }) => ref === work.name || !byName.has(ref));
    return {
      sha: work.commit.sha,
      target: base.name,
      name: work.name,
      pull: pulls.get(work),
      ...verdictOf(inspection, work, own.find(({ other }) => other === base)?.pairing),
      collisions: own.flatMap(({ other, pairing }) =>
        pairing.findings
          .filter(isConflict)
          .map((finding) => ({ finding, rival: other === base ? undefined : byName.get(other.name) })),
      ),
      coverage: { ...coverage, gaps, complete: gaps.length === 0 },
      isFinal: !isCutShort && !inspection.failure && !inspection.unchecked.has(work.name) && isAllFetched,
    };
  });
}

/** As the gate would decide. */
function verdictOf(
  inspection: Inspection,
  { name }: Work,
  withBase: Pairing | undefined,
): Pick<PullStanding, "stoppedBy" | "error"> {
  const { logical, unchecked, gaps, failure } = inspection;
  if (withBase && stopsLanding(withBase, logical)) return { stoppedBy: stoppingFiles(withBase, logical) };
  return { error: unchecked.has(name) ? gaps.findLast(({ ref }) => ref === name)?.code : failure?.error.code };
}
