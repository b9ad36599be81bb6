import { groupBy } from "../../base/collections.js";
import { shellLine, someOf } from "../../base/wording.js";
import type { Sources } from "../../code/analysis/session.js";
import type { Engine, Excerpt, Landing, Merge, OwnChange } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { Work } from "../../work/work.js";
import { taskIdsOf } from "../../work/work.js";
import { quote, remark, withinLimit } from "../findings/evidence.js";
import { DropFinder, type DroppedEdits } from "./dropped.js";
import { MarkerFinder } from "./markers.js";

/** What a merge or rebase that went wrong has left in one piece of work. It takes no second side, and git lands it without a word. */
export class Slips {
  readonly #markers: MarkerFinder;
  readonly #drops: DropFinder;
  /** A landing keeps its merge for as long as the base's moves leave it as it is. */
  readonly #known = new WeakMap<Merge, [Excerpt[], DroppedEdits[]]>();

  constructor(
    private readonly engine: Engine,
    sources: Sources,
  ) {
    this.#markers = new MarkerFinder(engine);
    this.#drops = new DropFinder(engine, sources);
  }

  async of(landing: Landing, base: Work, work: Work): Promise<Finding[]> {
    const found =
      this.#known.get(landing.merge) ?? (await Promise.all([this.#markersOf(landing), this.#drops.of(landing)]));
    this.#known.set(landing.merge, found);
    const [markers, dropped] = found;
    const findings = [
      ...[...groupBy(markers, ({ path }) => path)].map(([path, sets]) => markersLeft(work, path, sets)),
      ...(dropped.length > 0 ? [changeDropped(base, work, dropped)] : []),
    ];
    return findings.slice(-LIMITS.logicalFindings).map((finding) => ({
      type: "logical",
      refs: [base.name, work.name],
      task_ids: taskIdsOf(base, work),
      ...finding,
    }));
  }

  async #markersOf({ tip, work, changes }: Landing): Promise<Excerpt[]> {
    const [{ own }] = (await this.engine.projector.ownChanges(tip, [work])).map(orThrow) as [OwnChange];
    const added = await this.#markers.addedBy(own);
    // The base may have the same lines by now, as after a squash.
    const landed = added.length > 0 ? await this.#markers.addedBy(changes) : [];
    return added.filter(({ lines }) => landed.some((each) => each.lines[1] === lines[1]));
  }
}

type Wording = Omit<Finding, "type" | "refs" | "task_ids">;

function markersLeft(work: Work, path: string, sets: Excerpt[]): Wording {
  const places = someOf(sets.map(({ line }) => `${path}:${line}`));
  const advice = `Settle the conflict at ${places}, and remove its markers`;
  return {
    rule: "conflict_markers",
    severity: "high",
    description: `${work.name} has unresolved conflict markers at ${places}`,
    files: [path],
    symbol: path,
    evidence: sets.map((set) => quote(work, set)),
    recommendation: advice,
    actions: [{ ref: work.name, text: advice }],
  };
}

function changeDropped(base: Work, work: Work, dropped: DroppedEdits[]): Wording {
  const files = dropped.map(({ path }) => path).sort();
  const { by, how } = dropped[0] as DroppedEdits;
  const culprit = `${how === "merge" ? "merge" : "rebased"} commit ${by.slice(0, 10)}`;
  const evidence = dropped.map(({ path, edits }) =>
    edits.map(({ to, added }) => [
      quote(base, { path, line: to + 1, lines: added }),
      remark(work, path, added.length > 0 ? "takes these lines out again" : "brings the removed lines back"),
    ]),
  );
  return {
    rule: "dropped_change",
    severity: "medium",
    description: `The ${culprit} of ${work.name} undoes what had landed on ${base.name} in ${someOf(files)}`,
    files,
    symbol: "",
    evidence: withinLimit(evidence),
    recommendation: "Put the landed lines back. If undoing them is meant, do it in a commit that says so",
    actions: [...groupBy(dropped, ({ since, until }) => `${since} ${until}`)].map(([span, some]) => {
      const paths = some.map(({ path }) => path);
      return {
        ref: work.name,
        text: `Put back what ${base.name} changed in ${someOf(paths)}`,
        command: `${shellLine("git", "diff", ...span.split(" "), "--", ...paths)} | git apply --3way`,
      };
    }),
  };
}
