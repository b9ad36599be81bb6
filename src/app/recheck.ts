import { zip } from "../base/collections.js";
import { conflictsAmong } from "../conflicts/identity.js";
import type { ConflictLedger } from "../conflicts/ledger.js";
import type { View } from "../git/repository.js";
import { requestFor } from "../git/resolve.js";
import type { Party } from "../judge/party.js";
import type { Side, Subject } from "../model/conflict.js";
import { type Attempt, failed } from "../model/errors.js";
import { isAbandoned } from "../model/task.js";
import type { OpenConflict } from "../store/conflicts.js";
import type { TaskSet } from "../tasks/task-set.js";
import { judge } from "./comparison.js";
import { Inspection, landedAmong } from "./inspection.js";
import type { ServedRepo } from "./served-repo.js";

export interface RecheckScope {
  /** Also those whose commits are as they were. */
  unmoved?: boolean;
  /** Only those with one of these refs as a side. */
  refs?: string[];
}

/** Looks again at the open conflicts between refs. One that cannot be inspected stays open. */
export async function recheck(
  repo: ServedRepo,
  view: View,
  ledger: ConflictLedger,
  scope: RecheckScope,
  tasks: TaskSet,
): Promise<void> {
  const open = ledger
    .open(repo.name)
    .filter(({ subject }) => subject.base && (scope.refs?.some((ref) => hasSide(subject, ref)) ?? true));
  // A base that was given as a commit id never moves, and one that was deleted is no more: the base branch stands in.
  const baseName = ({ base, sides }: Subject) =>
    base && (base.ref === sides[0].ref || requestFor(view.refs, base.ref, "base").fullName)
      ? base.ref
      : repo.baseBranch(view);
  const names = [
    ...new Set(open.flatMap(({ subject }) => [baseName(subject), ...subject.sides.map(({ ref }) => ref)])),
  ];
  const parties = new Map(
    zip(names, await view.resolve(names.map((name) => requestFor(view.refs, name, "in-flight")))),
  );
  const partyOf = ({ ref, task_id, agent }: Side): Attempt<Party> => {
    const party = parties.get(ref) as Attempt<Party>;
    return failed(party) ? party : { ...party, taskId: task_id, agent };
  };

  const groups = new Map<string, Group>();
  for (const conflict of open) {
    const { subject } = conflict;
    const base = parties.get(baseName(subject)) as Attempt<Party>;
    const [other, candidate] = [
      subject.sides[0].ref === subject.base?.ref ? base : partyOf(subject.sides[0]),
      partyOf(subject.sides[1]),
    ];
    const gone = subject.sides.find((side) => isGone(parties.get(side.ref), side, tasks));
    if (gone) ledger.clear(conflict.conflict_id, `${gone.ref} is gone`);
    if (gone || failed(base) || failed(other) || failed(candidate)) continue;
    const moved = zip([base, other, candidate], [subject.base, ...subject.sides]).some(
      ([party, side]) => party.commit.sha !== side?.sha,
    );
    if (!moved && !scope.unmoved) continue;
    const key = JSON.stringify([base.name, candidate.name, candidate.taskId]);
    const group = groups.get(key) ?? { base, candidate, members: [] };
    groups.set(key, group);
    group.members.push({ conflict, other });
  }
  for (const group of groups.values()) await recheckGroup(repo, view, ledger, group);
}

/** Conflicts that one comparison settles. */
interface Group {
  base: Party;
  candidate: Party;
  members: { conflict: OpenConflict; other: Party }[];
}

async function recheckGroup(
  repo: ServedRepo,
  view: View,
  ledger: ConflictLedger,
  { base, candidate, members }: Group,
): Promise<void> {
  const others = members.map(({ other }) => other).filter((other) => other !== base);
  const landed = await landedAmong(view, base, [candidate, ...others]);
  const logical = members.some(({ conflict }) => conflict.rule !== "merge_conflict") ? "warn" : "off";
  const comparison = await judge(repo, view, { base, candidate, others, logical }).catch(() => undefined);
  const pairings = comparison ? [comparison.withBase, ...comparison.withOthers] : [];
  const inspection = new Inspection();
  await inspection.sight(view, base, candidate, pairings);
  const present = conflictsAmong(repo.name, inspection.sightings);

  for (const { conflict, other } of members) {
    const sighting = present.get(conflict.conflict_id);
    const arrived = [candidate, other].find((party) => landed.has(party));
    const pairing = pairings.find((entry) => entry.other === other);
    if (sighting) ledger.record(repo.name, conflict.source, [sighting]);
    else if (arrived) ledger.clear(conflict.conflict_id, `${arrived.name} has landed`);
    else if (pairing && !pairing.error && !comparison?.analysisError)
      ledger.clear(conflict.conflict_id, "the two sides no longer conflict");
  }
}

function hasSide({ sides }: Subject, ref: string): boolean {
  return sides.some((side) => side.ref === ref);
}

function isGone(party: Attempt<Party> | undefined, { task_id }: Side, tasks: TaskSet): boolean {
  const task = task_id === undefined ? undefined : tasks.get(task_id);
  return (task !== undefined && isAbandoned(task)) || (failed(party) && party.code === "unresolved_ref");
}
