import { setImmediate as nextTurn } from "node:timers/promises";
import { slices } from "../../base/collections.js";
import type { Landing } from "../../git/projector.js";
import type { Outcome } from "../../judge/crowd.js";
import { type Analyser, type Analysis, eachChange } from "../../judge/names/analyser.js";
import { gapWarnings } from "../../judge/names/findings.js";
import { type Finding, higherOf } from "../../model/finding.js";
import type { Couple, Member } from "./pairs-model.js";
import type { Roster } from "./roster.js";

type Gap = Analysis["gaps"][number];

/** The time limit applies to each stretch of this much work, and other requests get a turn between two. */
const MEMBERS_AT_ONCE = 8;
const COUPLES_AT_ONCE = 100;

/** The pairs in which nothing was found, with what could not be read. They go when their landings do. */
const quiet = new WeakMap<Landing, WeakMap<Landing, Gap[]>>();
/** Bounds that memory, which grows with the square of the fleet. */
const LARGEST_REMEMBERED_FLEET = 1000;
const NO_GAPS: Gap[] = [];

/** The logical rules over one request's members. */
export class FleetLogic {
  readonly #gaps = new Map<string, Gap>();

  constructor(private readonly roster: Roster) {}

  /** Also reads each member's change, ahead of its pairs. */
  async withBase(members: Member[]): Promise<Map<Member, Finding[]>> {
    const found = new Map<Member, Finding[]>();
    for (const slice of slices(members.filter(changesSomething), MEMBERS_AT_ONCE)) {
      await this.#stretch((analyser, signal) =>
        eachChange(slice, signal, async (member) => {
          const { landing } = member.entrant;
          const [{ findings, gaps }] = await Promise.all([
            analyser.withBase(landing, [this.roster.base, member.party]),
            analyser.prepare([landing], signal),
          ]);
          found.set(member, findings);
          this.#note(gaps);
        }),
      );
    }
    return found;
  }

  /** Sets `logical` on each couple that has such findings. */
  async between(couples: Couple[]): Promise<void> {
    const { view, base } = this.roster;
    const open = couples.filter(({ a, b }) => {
      const gaps = quiet.get(a.entrant.landing)?.get(b.entrant.landing);
      if (gaps) this.#note(gaps);
      return !gaps && changesSomething(a) && changesSomething(b);
    });
    for (const slice of slices(open, COUPLES_AT_ONCE)) {
      const merges = slice.flatMap(({ aFirst, bFirst }) => [aFirst?.merge ?? [], bFirst?.merge ?? []].flat());
      await this.#stretch(async (analyser, signal) => {
        // Asked for together first, so that each pair finds its diff cached.
        await view.engine.diffs.many(merges.map(({ tree }) => ({ from: base.commit.tree, to: tree, trees: true })));
        await eachChange(slice, signal, (couple) => this.#analyse(analyser, couple));
      });
    }
  }

  warnOfGaps(): void {
    const gaps = [...this.#gaps].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, gap]) => gap);
    this.roster.inspection.warnings.push(...gapWarnings(gaps));
  }

  async #analyse(analyser: Analyser, couple: Couple): Promise<void> {
    const { a, b, aFirst, bFirst } = couple;
    const inOrder = (earlier: Member, later: Member, outcome?: Outcome) =>
      analyser.onTip(earlier.entrant.landing, later.entrant.landing, outcome?.merge, [earlier.party, later.party]);
    const analyses = [await inOrder(a, b, aFirst)];
    // The rules look both ways, so the other order says nothing new unless it ends in another tree.
    if (aFirst?.merge.tree !== bFirst?.merge.tree) analyses.push(await inOrder(b, a, bFirst));
    const gaps = analyses.flatMap((analysis) => analysis.gaps);
    const findings = analyses.flatMap((analysis) => analysis.findings);
    this.#note(gaps);
    if (findings.length > 0) couple.logical = onceEach(findings);
    else if (this.roster.parties.length <= LARGEST_REMEMBERED_FLEET) {
      const known = quiet.get(a.entrant.landing) ?? new WeakMap();
      quiet.set(a.entrant.landing, known.set(b.entrant.landing, gaps.length > 0 ? gaps : NO_GAPS));
    }
  }

  async #stretch(work: (analyser: Analyser, signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { repo, view, inspection, logical, signal } = this.roster;
    await nextTurn();
    signal.throwIfAborted();
    const error = await repo.analyse(view.engine, work);
    if (error && logical === "block") inspection.fail(error);
    else if (error) inspection.warn(error.code, error.explanation);
  }

  #note(gaps: Gap[]): void {
    for (const gap of gaps) this.#gaps.set(`${gap.cause} ${gap.path}`, gap);
  }
}

function changesSomething({ entrant }: Member): boolean {
  return entrant.landing.changes.length > 0;
}

/** One finding for each rule and symbol: the most severe, and among equals the first. */
function onceEach(findings: Finding[]): Finding[] {
  const kept = new Map<string, Finding>();
  for (const finding of findings) {
    const key = `${finding.rule} ${finding.symbol}`;
    const known = kept.get(key);
    if (!known || higherOf(known.severity, finding.severity) !== known.severity) kept.set(key, finding);
  }
  return [...kept.values()];
}
