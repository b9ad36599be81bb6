import { LRUCache } from "lru-cache";
import { compareText } from "../../base/collections.js";
import type { Sighting } from "../../model/conflict.js";
import { DeconflictError } from "../../model/errors.js";
import type { Finding, Warning } from "../../model/finding.js";
import { isConflict } from "../../model/finding.js";
import type { RepoSettings } from "../../model/settings.js";
import type { RunResult, Verifier } from "../../model/verifier.js";
import { isCommand, TYPESCRIPT, unworkable } from "../../model/verifier.js";
import type { FailingSet } from "../../verify/causes.js";
import { CauseFinder } from "../../verify/causes.js";
import { doubtOf, NOT_MERGED, search } from "../../verify/search.js";
import { isTsconfig } from "../../verify/typescript/paths.js";
import type { BaseView } from "../../work/survey.js";
import type { Work } from "../../work/work.js";
import { sideOf } from "../../work/work.js";
import { withRefs } from "../findings/actions.js";
import type { GitInquiry, Retrial } from "../inquiry.js";
import { Assembler } from "./assembler.js";
import { failureFinding, plainName } from "./findings.js";
import { barredAmong, FORK_NOT_VERIFIED } from "./forks.js";
import type { RunAccount } from "./trials.js";
import { Trials } from "./trials.js";

/** Work that fails a verifier on the base, none of which can be left out. */
export interface VerifiedBreak {
  works: Work[];
  /** Those that collide, the base too where it is one. With only one, the fault is its own. */
  sides: Work[];
  /** Empty where the rule is off. */
  findings: Finding[];
}

/** What the verifiers made of one tree. */
export interface TreeReport {
  breaks: VerifiedBreak[];
  /** Why a verifier that found no break did not pass it either. */
  doubts: Warning[];
  /** The first that did not pass, else the last. Absent when none applies. */
  shown?: { verifier: Verifier; result: RunResult };
}

const hasTsconfig = new LRUCache<string, boolean>({ max: 256 });

/** A repository's verifiers, or the one with that name. The built-in one goes first, being the quickest. */
export async function verifiersOf(
  { verifiers = [], typescript = true }: RepoSettings,
  { view, base }: BaseView,
  name?: string,
): Promise<Verifier[]> {
  const { tree } = base.commit;
  const mayBeTyped = typescript && (name ?? TYPESCRIPT.name) === TYPESCRIPT.name;
  if (mayBeTyped && !hasTsconfig.has(tree))
    hasTsconfig.set(
      tree,
      (await view.engine.objects.files(tree)).some(({ path }) => isTsconfig(path)),
    );
  const commands = verifiers.filter((verifier) => verifier.name === (name ?? verifier.name));
  return [...(mayBeTyped && hasTsconfig.get(tree) ? [TYPESCRIPT] : []), ...commands];
}

/** The same, for an answer that means nothing without one. */
export async function requiredVerifiers({ repo, git }: GitInquiry, name?: string): Promise<Verifier[]> {
  const verifiers = await verifiersOf(repo.settings, git, name);
  if (verifiers.length > 0) return verifiers;
  throw new DeconflictError(
    "no_verifier",
    `'${repo.name}' has no verifier, and the built-in one is off or finds no tsconfig.json`,
    {
      hint: "add `verifiers` to the config file",
    },
  );
}

/** Verifies the one tree that `works` make, which git merges. A break is the first to be complete in their order. */
export async function verifyTree(
  inquiry: GitInquiry,
  works: Work[],
  verifiers: Verifier[],
  account: RunAccount,
): Promise<TreeReport> {
  const assembler = await Assembler.of(inquiry.git, works);
  const all = verifiers.map((verifier) => new Trials(inquiry, verifier, assembler, account));
  return examineTree(
    inquiry,
    works,
    all.filter((trials) => trials.appliesTo(works)),
  );
}

/** The same whatever the verifier's `paths`, since only a pass clears a conflict. With no work, the tree is the base's. */
export async function retryTree(
  inquiry: GitInquiry,
  { verifier, works }: Omit<Retrial, "base">,
  account: RunAccount,
): Promise<TreeReport> {
  return examineTree(inquiry, works, [new Trials(inquiry, verifier, await Assembler.of(inquiry.git, works), account)]);
}

async function examineTree(inquiry: GitInquiry, works: Work[], all: Trials[]): Promise<TreeReport> {
  const report: TreeReport = { breaks: [], doubts: [] };
  const barred = all.some(({ verifier }) => isCommand(verifier)) && (await barredAmong(inquiry, works)).size > 0;
  for (const trials of all) {
    if (barred && isCommand(trials.verifier)) {
      report.doubts.push(noteDoubt(inquiry, trials, FORK_NOT_VERIFIED, works.length === 1 ? works[0] : undefined));
      report.shown ??= {
        verifier: trials.verifier,
        result: unworkable("fork_not_verified", FORK_NOT_VERIFIED.message),
      };
      continue;
    }
    const examined = await new CauseFinder(trials).examine(works, true);
    if (report.breaks.length + report.doubts.length === 0)
      report.shown = { verifier: trials.verifier, result: await trials.run(works, 0) };
    const doubt = doubtOf(trials, examined);
    if (doubt) report.doubts.push(noteDoubt(inquiry, trials, doubt, works.length === 1 ? works[0] : undefined));
    if (examined.state === "blamed") report.breaks.push(...(await breaksOf(inquiry, trials, examined.causes)));
  }
  return report;
}

/** Searches for culprits with each verifier. `doubts` has the work that one of them neither passed nor blamed. */
export async function verifyFleet(inquiry: GitInquiry, works: Work[], verifiers: Verifier[], account: RunAccount) {
  const breaks: VerifiedBreak[] = [];
  const doubts = new Map<Work, Warning>();
  const assembler = await Assembler.of(inquiry.git, works);
  for (const work of works.filter((each) => !assembler.mergesWithBase(each))) {
    doubts.set(work, NOT_MERGED);
    inquiry.inspection.note([NOT_MERGED]);
    inquiry.inspection.gap(verifiers.some(isCommand) ? "verify" : "types", NOT_MERGED.code, work.name);
  }
  const barred = verifiers.some(isCommand) ? await barredAmong(inquiry, works) : new Set<Work>();
  for (const verifier of verifiers) {
    const trials = new Trials(inquiry, verifier, assembler, account);
    if (!trials.appliesTo(works)) continue;
    // What the compiler does not read stays out of its trees, which then repeat more often.
    const involved = works.filter((work) => (isCommand(verifier) ? !barred.has(work) : trials.appliesTo([work])));
    for (const work of isCommand(verifier) ? barred : [])
      doubts.set(work, doubts.get(work) ?? noteDoubt(inquiry, trials, FORK_NOT_VERIFIED, work));
    if (involved.length === 0) continue;
    const found = await search(trials, involved, trials.suspectsAmong(involved));
    trials.conclude(works, found.causes);
    const alone = new Set(found.causes.flatMap(({ items }) => (items.length === 1 ? items : [])));
    breaks.push(...(await breaksOf(inquiry, trials, found.causes, alone)));
    for (const [work, doubt] of found.doubts)
      doubts.set(work, doubts.get(work) ?? noteDoubt(inquiry, trials, doubt, work));
  }
  return { breaks, doubts };
}

/** A break that can be followed up, because it is a collision between committed work with names. */
export function sightingsOfBreak(base: Work, { sides, findings }: VerifiedBreak): Sighting[] {
  const [first, second, ...others] = sides.map((work) => sideOf(work));
  if (!first || !second || sides.some(({ head }) => head)) return [];
  const subject = {
    base: sideOf(base),
    sides: [first, second],
    ...(others.length > 0 && { others }),
  } satisfies Sighting["subject"];
  return findings.map((finding) => ({
    finding: withRefs(
      finding,
      sides,
      [first, second, ...others].map(({ ref }) => ref),
    ),
    subject,
  }));
}

function noteDoubt(
  { inspection }: GitInquiry,
  { verifier, level }: Trials,
  { code, message }: Warning,
  work?: Work,
): Warning {
  const doubt = { code, message: code === "merge_conflict" ? message : `${verifier.name}: ${message}` };
  inspection.note([doubt]);
  inspection.gap(level, code, work?.name);
  return doubt;
}

/** `brokenAlone` work spoils any test that touches it, so a command's further failures with it are less than sure. */
async function breaksOf(
  inquiry: GitInquiry,
  trials: Trials,
  causes: FailingSet<Work>[],
  brokenAlone = new Set<Work>(),
): Promise<VerifiedBreak[]> {
  const { git, policy } = inquiry;
  const { verifier } = trials;
  const breaks: VerifiedBreak[] = [];
  for (const cause of causes) {
    // A conflict's id is the same for two sides in either order, but not for more.
    const works =
      cause.items.length > 2 ? cause.items.toSorted((a, b) => compareText(plainName(a), plainName(b))) : cause.items;
    const fromMerge = works.length === 1 ? await lackedByTip(inquiry, trials, cause) : undefined;
    const sides = fromMerge ? [git.base, ...works] : works;
    const finding = await failureFinding(git, verifier, fromMerge ?? cause, sides);
    const isUnsure = isCommand(verifier) && works.length > 1 && works.some((work) => brokenAlone.has(work));
    const findings = policy.apply([isUnsure ? { ...finding, severity: "medium" } : finding]);
    if (isCommand(verifier) || findings.some(isConflict)) breaks.push({ works, sides, findings });
  }
  return breaks;
}

/** The part of a failure on the base that the work does not have as it is. Undefined when there is none. */
async function lackedByTip(
  inquiry: GitInquiry,
  trials: Trials,
  cause: FailingSet<Work>,
): Promise<FailingSet<Work> | undefined> {
  const work = cause.items[0] as Work;
  const tip = await trials.runOnTip(work);
  if (tip.problem) return void noteDoubt(inquiry, trials, tip.problem, work);
  const own = new Set(tip.failures.map(({ id }) => id));
  const failures = cause.failures.filter(({ id }) => !own.has(id));
  const isListed = cause.failures.length > 0 && own.size > 0;
  return (isListed ? failures.length > 0 : tip.exit_code === 0) ? { ...cause, failures } : undefined;
}
