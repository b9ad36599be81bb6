import { conflictsAmong } from "../../conflicts/identity.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import { changedFiles } from "../../git/diffs.js";
import { requestFor } from "../../git/resolve.js";
import type { Side, Sighting } from "../../model/conflict.js";
import { failed } from "../../model/errors.js";
import { isAbandoned } from "../../model/task.js";
import type { OpenConflict } from "../../store/conflicts.js";
import { plainBranch } from "../../tasks/task-set.js";
import { Inspection, landedAmong } from "../inspection.js";
import { examine } from "./examine.js";
import { atTip, wasRewritten } from "./rewritten.js";
import { standingsOf } from "./standing.js";
import { worksOf } from "./survey.js";
import { type CommittedWork, type GitContext, isCommitted, type ScanContext, type Work } from "./work.js";

/** The conflict holds, as this sighting if there is one; or why it does not; or undefined when nothing can be said. */
type Answer = { holds: Sighting | undefined } | { ended: string } | undefined;

/** Looks again at conflicts that scans have seen. One that cannot be inspected stays as it is. */
export async function followUp(context: ScanContext, ledger: ConflictLedger, conflicts: OpenConflict[]): Promise<void> {
  const completed = new Map<string, Promise<Work[]>>();
  const worksOfTask = (id: string | undefined) => {
    if (id === undefined) return Promise.resolve([]);
    if (!completed.has(id)) completed.set(id, completionsOf(context, id));
    return completed.get(id) as Promise<Work[]>;
  };
  for (const conflict of conflicts) {
    const own = { ...context, inspection: new Inspection() };
    const answer = await Promise.all(conflict.subject.sides.map((side) => worksOfTask(side.task_id)))
      .then(([first = [], second = []]) => lookAgain(own, conflict, [first, second]))
      .catch(() => undefined);
    if (!answer) continue;
    if ("holds" in answer) ledger.confirm(conflict.conflict_id, answer.holds);
    else if (!own.inspection.failure.error)
      ledger.clear(conflict.conflict_id, answer.ended, context.settings.autoClear);
  }
}

/** Oldest first, without those that are gone. */
async function completionsOf(context: ScanContext, taskId: string): Promise<Work[]> {
  const records = context.store.scans.ofTask(context.repo.name, taskId);
  const standings = (await standingsOf(context, records)).filter(({ gone }) => !gone);
  const works = await worksOf(context, standings);
  return works.sort((a, b) => Date.parse(a.signal?.timestamp ?? "") - Date.parse(b.signal?.timestamp ?? ""));
}

async function lookAgain(context: ScanContext, conflict: OpenConflict, completed: [Work[], Work[]]): Promise<Answer> {
  const { sides } = conflict.subject;
  const sighted = (sightings: Sighting[]) => conflictsAmong(context.repo.name, sightings).get(conflict.conflict_id);
  const arrived = (works: (Work | undefined)[]) => sides.find((side, index) => works[index]?.landed && !side.landed);
  const ended = (side: Side, what: string) => ({
    ended: `${side.task_id ? `task ${side.task_id}` : side.ref} ${what}`,
  });
  const { git } = context;
  // A signal whose commit cannot be read says nothing about a clash that was seen in commits.
  if (
    sides.some(
      ({ sha }, index) => sha && completed[index]?.some(({ edit }) => !edit) && !completed[index]?.at(-1)?.edit,
    )
  )
    return undefined;

  if (!git || conflict.rule === "concurrent_edit" || conflict.subject.inSequence) {
    const gone = sides.find((_, index) => completed[index]?.length === 0);
    if (gone) return ended(gone, "is gone");
    const landed = arrived(completed.map((works) => works.at(-1)));
    if (landed && !conflict.blocking) return ended(landed, "has landed");
    // The two were concurrent once. A later signal from either does not mend that by being later.
    const anyTime = { ...context, settings: { ...context.settings, windowMs: Number.POSITIVE_INFINITY } };
    for (const finished of completed[1].toReversed()) {
      // Any commit since can mend a logical break, in any file, so the branch is judged as it stands.
      const work = git && conflict.rule !== "concurrent_edit" ? await atTip(git, finished) : finished;
      const holds = sighted(await examine(anyTime, work, completed[0]));
      if (holds && !(git && work === finished && (await wasRewritten(git, holds)))) return { holds };
    }
    return { ended: "the two sides no longer clash" };
  }

  const againstBase = sides[0].task_id === undefined;
  const first = againstBase ? undefined : await latest(context, git, sides[0], completed[0]);
  const second = await latest(context, git, sides[1], completed[1]);
  if (!second || (!first && !againstBase)) return ended(sides[second ? 0 : 1], "is gone");
  const landed = arrived([first, second]);
  const waiting = [second, first].find((work) => work && !work.landed);
  if (landed && !(conflict.blocking && waiting)) return ended(landed, "has landed");
  if (landed && waiting) {
    // One side landed with the clash unsettled, which the other now has with the base.
    const withBase = await examine(context, waiting, []);
    const same = ({ finding }: Sighting) =>
      finding.rule === conflict.rule && finding.files.some((file) => conflict.files.includes(file));
    return withBase.some(same) ? { holds: undefined } : ended(landed, "has landed, and the other side agrees with it");
  }
  const holds = sighted(await examine(context, second, first ? [first] : []));
  const reversed = holds || !first ? undefined : sighted(await examine(context, first, [second]));
  return holds || reversed ? { holds: holds ?? reversed } : { ended: "the two sides no longer conflict" };
}

/** A side's work as it stands now: the tip of its branch, else its newest completion. Undefined when it is gone. */
async function latest(
  context: ScanContext,
  git: GitContext,
  side: Side,
  completed: Work[],
): Promise<CommittedWork | undefined> {
  const { view, base } = git;
  const task = context.tasks.get(side.task_id ?? "");
  const newest = completed.filter(isCommitted).at(-1);
  if (newest?.landed || (task && isAbandoned(task))) return newest;
  const name = newest?.edit.party.name ?? side.ref;
  const request = requestFor(view.refs, name, "in-flight");
  const [tip] = request.fullName && plainBranch(name) !== plainBranch(base.name) ? await view.resolve([request]) : [];
  if (failed(tip)) throw tip;
  if (!tip || tip.commit.sha === newest?.edit.party.commit.sha) return newest;
  const party = { ...tip, taskId: side.task_id, agent: side.agent };
  const { bases, own } = await view.engine.projector.fork(base.commit, tip.commit);
  const edit = { party, start: bases[0] ?? tip.commit.sha, changes: changedFiles(own) };
  const landed = (await landedAmong(view, base, [party])).has(party);
  const signal =
    newest?.signal ?? context.store.scans.ofTask(context.repo.name, side.task_id ?? "").at(-1)?.completion.signal;
  return { taskId: side.task_id ?? "", agent: side.agent, signal, edit, landed, unseen: [] };
}
