import { zip } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { Commit, Landing, Reach } from "../../git/index.js";
import { Convoy } from "../../git/index.js";
import { compare } from "../../judge/compare.js";
import { compareAll } from "../../judge/compare-all.js";
import type { Pairing } from "../../judge/inquiry.js";
import { stoppingFiles, stopsLanding } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { stopsMerge } from "../../judge/policy.js";
import { newAccount } from "../../judge/verification/trials.js";
import type { VerifiedBreak } from "../../judge/verification/verify.js";
import type { Attempt, DeconflictError } from "../../model/errors.js";
import { asDeconflictError, failed, orThrow } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import type { Train, TrainRequest } from "../../model/fleet.js";
import { PRIORITY } from "../../verify/queue.js";
import { changedPaths, landedAmong } from "../../work/landing.js";
import type { Work } from "../../work/work.js";
import { commitsOf } from "../../work/work.js";
import { obstaclesToLanding } from "../checks/context.js";
import { verifyOrFail } from "../verifications/inspect.js";
import type { FleetContext, FleetInquiry } from "./over-fleet.js";
import { overFleet } from "./over-fleet.js";
import type { Edges } from "./train-order.js";
import { dependenciesAmong, dependenciesFirst, leastContendedFirst } from "./train-order.js";

type Answer = Pick<Train, "landable" | "ejected" | "landed" | "merged_tree_sha" | "findings">;

/** What became of one ref when its turn came. */
interface Stop {
  work: Work;
  /** The refs that had landed by then. */
  ahead(): Work[];
  hasLanded: boolean;
  conflicted: string[];
  findings: Finding[];
  /** An ejected ref whose task this one's waits for. */
  awaited?: Work;
  /** What fails a verifier once it has landed. */
  broken?: VerifiedBreak;
  error?: DeconflictError;
}

interface Run {
  stops: Stop[];
  landed: Work[];
  tree: string;
}

/** Which refs land, one after another. Only an order that was really merged is returned. */
export function inspectTrain(context: FleetContext, request: TrainRequest): Promise<Train> {
  const nothing: Answer = { landable: [], ejected: [], merged_tree_sha: "", findings: [] };
  return overFleet(context, request, nothing, async (inquiry, all) => {
    const inBase = request.skip_landed ? await landedAmong(inquiry.git, all) : undefined;
    const works = all.filter((work) => !inBase?.has(work));
    const needs = dependenciesAmong(works, inquiry.tasks);
    const given = await runTrain(inquiry, request.reorder ? dependenciesFirst(works, needs) : works, needs);
    const merged =
      request.reorder && given.landed.length < works.length ? await improve(inquiry, works, given, needs) : given;
    const run = request.verify ? await verifyTrain(inquiry, merged, needs) : merged;
    warnOfEarlyLandings(inquiry, all, run.landed, needs);

    const ejected: Answer["ejected"] = [];
    for (const stop of run.stops.filter(({ hasLanded }) => !hasLanded)) {
      if (stop.error) inquiry.inspection.leaveOut(stop.work, stop.error);
      else
        ejected.push({
          ref: stop.work.name,
          conflicted_files: stop.conflicted,
          ...(await explainEjection(inquiry, stop, stop.ahead())),
        });
    }
    const findings = run.stops.flatMap((stop) => (stop.hasLanded ? stop.findings : []));
    const answer = { landable: run.landed.map(({ name }) => name), ejected, merged_tree_sha: run.tree, findings };
    const skipped = inBase && { landed: [...inBase].map(({ name }) => name) };
    return { answer: { ...answer, ...skipped }, conflict: ejected.length > 0 };
  });
}

/** The same inquiry on another base, with an account of its own. */
function aside(inquiry: FleetInquiry, base = inquiry.git.base, logical = inquiry.inspection.logical): FleetInquiry {
  inquiry.signal.throwIfAborted();
  return { ...inquiry, git: { ...inquiry.git, base }, inspection: new Inspection(logical) };
}

function headOf({ git }: FleetInquiry, commit: Commit): Work {
  return { name: `${git.base.name} with the train`, commit };
}

/** Lands the refs one after another in the shadow. `needs` gives the refs that each one's task waits for. */
async function runTrain(
  inquiry: FleetInquiry,
  order: Work[],
  needs: Edges,
  breaks: VerifiedBreak[] = [],
): Promise<Run> {
  const { git, inspection, signal } = inquiry;
  const obstaclesTo = obstaclesToLanding(inquiry, git);
  const stops: Stop[] = [];
  const left = new Set<Work>();
  const landed: Work[] = [];
  const { projector, attributes } = git.view.engine;
  const convoy = new Convoy(git.view.engine, git.base.commit);
  const landings = (await projector.land(git.base.commit, commitsOf(order))).map(orThrow);
  // The logical rules and the warnings about merge drivers both need each step's own comparison.
  const needsEachStep = inspection.logical !== "off" || (await attributes.of(git.base.commit.tree)).namesOtherDriver;
  const reaches = needsEachStep ? [] : await projector.reaches(landings);

  const tryLanding = async (stop: Stop, landing: Landing, reach: Attempt<Reach> | undefined): Promise<boolean> => {
    if (reach && !failed(reach) && convoy.tryAdd(landing, reach)) return true;
    const head = landed.length === 0 ? git.base : headOf(inquiry, await convoy.head());
    const step = aside(inquiry, head);
    const [{ withBase }, merge] = await Promise.all([
      compare(step, stop.work),
      projector.merge(head.commit, stop.work.commit),
    ]);
    const found = { clashes: withBase.clashes, findings: [...withBase.findings, ...stop.findings] };
    inspection.absorb(step.inspection, head === git.base ? undefined : head.name);
    Object.assign(stop, { findings: found.findings, conflicted: stoppingFiles(found, inspection.logical) });
    if (stopsLanding(found, inspection.logical)) return false;
    if (step.inspection.failure) throw step.inspection.failure.error;
    await convoy.addMerged(landing, merge.tree);
    return true;
  };

  for (const [index, work] of order.entries()) {
    const awaited = needs.get(work)?.find((other) => left.has(other));
    const count = landed.length;
    const broken = breaks.find(
      ({ works }) => works.includes(work) && works.every((each) => each === work || landed.includes(each)),
    );
    const stop: Stop = {
      work,
      ahead: () => landed.slice(0, count),
      hasLanded: false,
      conflicted: broken?.findings.flatMap(({ files }) => files) ?? [],
      findings: obstaclesTo(work),
      awaited,
      broken,
    };
    stops.push(stop);
    try {
      stop.hasLanded = !awaited && !broken && (await tryLanding(stop, landings[index] as Landing, reaches[index]));
    } catch (error) {
      signal.throwIfAborted();
      stop.error = asDeconflictError(error);
    }
    if (stop.hasLanded) landed.push(work);
    else left.add(work);
  }
  return { stops, landed, tree: (await convoy.head()).tree };
}

/** Ejects the ref that completes each break, until the tree at the end passes. Nothing lands on a tree that could not be verified. */
async function verifyTrain(inquiry: FleetInquiry, first: Run, needs: Edges): Promise<Run> {
  const order = first.stops.map(({ work }) => work);
  const account = newAccount(PRIORITY.gate, inquiry.signal);
  const breaks: VerifiedBreak[] = [];
  for (let run = first; ; run = await runTrain(inquiry, order, needs, breaks)) {
    if (run.landed.length === 0) return run;
    const report = await verifyOrFail(inquiry, run.landed, account);
    breaks.push(...report.breaks);
    if (report.breaks.length > 0) continue;
    if (report.doubts.length === 0) return run;
    for (const { name } of run.landed) inquiry.inspection.unchecked.add(name);
    return { stops: run.stops.filter(({ hasLanded }) => !hasLanded), landed: [], tree: "" };
  }
}

/** The pairs suggest an order, and it is kept only if it really lands more. */
async function improve(inquiry: FleetInquiry, works: Work[], given: Run, needs: Edges): Promise<Run> {
  const logical = inquiry.inspection.logical === "block" ? "block" : "off";
  const { withBase, pairs } = await compareAll(aside(inquiry, undefined, logical), works);
  const stops = (pairing: Pairing) => stopsLanding(pairing, logical);
  const obstaclesTo = obstaclesToLanding(inquiry, inquiry.git);
  const isBlocked = (work: Work) => obstaclesTo(work).some((finding) => stopsMerge(finding, logical));
  const hopeless = new Set([...withBase.filter(stops).map(({ second }) => second), ...works.filter(isBlocked)]);
  const rivals = new Map(works.map((work) => [work, new Set<Work>()]));
  for (const { first, second } of pairs.filter(stops)) {
    rivals.get(first)?.add(second);
    rivals.get(second)?.add(first);
  }
  const hopeful = works.filter((work) => ![work, ...(needs.get(work) ?? [])].some((each) => hopeless.has(each)));
  const chosen = leastContendedFirst(hopeful, rivals, needs);
  const other = await runTrain(
    inquiry,
    dependenciesFirst([...works.filter((work) => chosen.includes(work)), ...works], needs),
    needs,
  );
  return other.landed.length > given.landed.length ? other : given;
}

/** Says which of the refs ahead of an ejected one it really conflicts with. */
async function explainEjection(
  inquiry: FleetInquiry,
  stop: Stop,
  after: Work[],
): Promise<Omit<Train["ejected"][number], "ref" | "conflicted_files">> {
  const { work, awaited } = stop;
  const { logical } = inquiry.inspection;
  const blocks = stop.findings.filter(({ rule }) => rule === "blocked");
  const own = stop.findings.filter((finding) => !blocks.includes(finding));
  if (awaited)
    return {
      conflicts_with: [],
      findings: blocks,
      reason: `its task waits for that of ${awaited.name}, which did not land`,
    };
  if (stop.broken) {
    const { works, findings } = stop.broken;
    const conflicts_with = works.filter((each) => each !== work).map(({ name }) => name);
    const reason = `it fails a verifier ${conflicts_with.length > 0 ? `together with ${someOf(conflicts_with)}` : "on the base"}`;
    return { conflicts_with, findings: [...findings, ...blocks], reason };
  }
  const block = blocks.find((finding) => stopsMerge(finding, logical));
  if (block) return { conflicts_with: [], findings: stop.findings, reason: block.description };

  const onlyText = !own.some(({ type }) => type === "logical");
  const { withBase, withOthers } = await compare(aside(inquiry, undefined, onlyText ? "off" : logical), work, after);
  const causes = [withBase, ...withOthers].filter((pairing) => stopsLanding(pairing, logical));
  const namesOf = (pairings: Pairing[]) => pairings.map(({ first }) => first.name);
  if (causes.length > 0) {
    return {
      conflicts_with: namesOf(causes.filter((pairing) => pairing !== withBase)),
      findings: [...causes.flatMap(({ findings }) => findings), ...blocks],
      reason: `it conflicts with ${someOf(namesOf(causes))}`,
    };
  }
  const together = (await smallestCause(inquiry, stop, after)).map(({ name }) => name);
  return {
    conflicts_with: together,
    findings: [...own.map((finding) => ({ ...finding, refs: [...together, work.name] })), ...blocks],
    reason: `it conflicts with ${someOf(together)} together, and with none alone`,
  };
}

/** A set of the refs ahead that still stops it, and from which none can be left out. */
async function smallestCause(inquiry: FleetInquiry, { work, conflicted }: Stop, after: Work[]): Promise<Work[]> {
  const { git, inspection } = inquiry;
  const stoppedBy = async (works: Work[]) => {
    let head = git.base;
    const { projector, shadow } = git.view.engine;
    for (const { commit } of works) {
      const { tree } = await projector.merge(head.commit, commit);
      head = headOf(inquiry, shadow.commit(tree, [head.commit.sha, commit.sha]));
    }
    return stopsLanding((await compare(aside(inquiry, head), work)).withBase, inspection.logical);
  };
  const near = zip(after, await changedPaths(git, after))
    .filter(([, paths]) => failed(paths) || paths.some((path) => conflicted.includes(path)))
    .map(([each]) => each);
  let cause = (await stoppedBy(near)) ? near : after;
  // Halves are dropped first, so that a long train costs few tries.
  for (let size = Math.ceil(cause.length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let from = 0; from < cause.length; ) {
      const rest = cause.toSpliced(from, size);
      if (await stoppedBy(rest)) cause = rest;
      else from += size;
    }
  }
  return cause;
}

function warnOfEarlyLandings({ inspection, tasks }: FleetInquiry, works: Work[], landed: Work[], needs: Edges): void {
  const before = new Set<Work>();
  const aboard = new Set(works.map(({ taskId }) => taskId));
  const isOutstanding = (id: string) => !aboard.has(id) && (tasks.get(id)?.status ?? "completed") !== "completed";
  const warn = (message: string) => inspection.warn("dependency_order", message);
  for (const work of landed) {
    const late = needs.get(work)?.find((other) => !before.has(other));
    if (late) warn(`${work.name} lands ahead of ${late.name}, whose task its own waits for`);
    const absent = tasks.get(work.taskId ?? "")?.blocked_by.find(isOutstanding);
    if (absent) warn(`the task of ${work.name} waits for task ${absent}, which is unfinished and not in the train`);
    before.add(work);
  }
}
