import { isDeepStrictEqual } from "node:util";
import { canonicalJson, digestOf } from "../base/canonical.js";
import { maskSecrets } from "../code/secrets.js";
import type { Side, Sighting, Subject } from "../model/conflict.js";
import { type Evidence, type Finding, isConflict } from "../model/finding.js";
import type { PullLink } from "../model/forge.js";
import type { WorkRecord } from "../model/work.js";
import type { StoredConflict } from "../store/conflict-row.js";
import type { ConflictTable } from "../store/conflicts.js";
import { lastNameOf } from "../work/names.js";

/** The same for the same repository, rule, symbol and two sides in either order. Safe as a file name. */
export function conflictId(repo: string, sighting: Sighting): string {
  const [first, second] = sighting.subject.sides;
  return idOfNames(repo, sighting.finding, identityOf(first), identityOf(second));
}

function identityOf({ task_id, ref }: Side): string {
  return task_id ? `task:${task_id}` : `ref:${ref}`;
}

function idOfNames(repo: string, { rule, symbol }: Finding, ...sides: string[]): string {
  return `cf-${digestOf([repo, rule, symbol, sides.sort()]).slice(0, 20)}`;
}

/** Only the newest few of a piece of work's names and tasks are searched. */
const NAMES_SEARCHED = 6;

/**
 * Says which conflict a sighting is. A conflict keeps the id that it began with when a side gains a task, is renamed
 * or lands, so a sighting is also looked for under the ids that its sides' other names give.
 */
export class ConflictIds {
  readonly #work = new Map<string, Map<string, WorkRecord>>();

  constructor(private readonly table: ConflictTable) {}

  /** Of two with one name, the later stands, and a present name goes before a former one. */
  knowWork(repo: string, records: WorkRecord[]): void {
    const former = records.flatMap((record) => record.refs.map((name) => [name, record] as const));
    this.#work.set(repo, new Map([...former, ...records.map((record) => [lastNameOf(record), record] as const)]));
  }

  /** The pull requests of the work with these names. */
  pullsOf(repo: string, refs: string[]): PullLink[] {
    return [...new Set(refs)].flatMap((ref) => {
      const pull = this.#work.get(repo)?.get(ref)?.pull;
      return pull ? [{ ref, number: pull.number, url: pull.url }] : [];
    });
  }

  /** The sightings that count as conflicts, by id. Of several with one id, the first of the most severe stands. */
  among(repo: string, sightings: Sighting[], byScan = false): Map<string, Sighting> {
    const conflicts = new Map<string, Sighting>();
    for (const sighting of sightings.filter(({ finding }) => isConflict(finding))) {
      const id = this.of(repo, sighting, byScan);
      const earlier = conflicts.get(id);
      if (!earlier || isWorse(sighting, earlier)) conflicts.set(id, sighting);
    }
    return conflicts;
  }

  of(repo: string, sighting: Sighting, byScan = false): string {
    const keys = this.#keysOf(repo, sighting);
    const own = this.#search(repo, sighting, conflictId(repo, sighting));
    const open = own.found.find(({ status }) => status === "open");
    if (open) return open.conflict_id;
    const tasks = sighting.subject.sides.map(({ task_id }) => task_id);
    const isOfTheseTasks = ({ subject }: StoredConflict) =>
      subject.sides.every(({ task_id }) => !task_id || tasks.includes(task_id));
    // Scans keep the tasks that follow one another on a branch apart.
    const earlier = keys
      .flatMap((key) => this.#search(repo, sighting, key).found)
      .filter((stored) => isOfTheseTasks(stored) || (stored.status === "open" && !(byScan && stored.life?.scanned)));
    const known = [...earlier, ...this.#aliased(repo, sighting, keys)];
    const judged = known.find(({ status, finding }) => status === "resolved" && isSameClash(finding, sighting.finding));
    const same = known.find(({ status }) => status === "open") ?? judged ?? own.found[0] ?? earlier[0];
    return (same ?? known.find(({ blocking }) => !blocking))?.conflict_id ?? own.free;
  }

  /** The conflicts among these sightings, by every id that each could be stored under. */
  byAnyId(repo: string, sightings: Sighting[]): Map<string, Sighting> {
    const byId = new Map<string, Sighting>();
    for (const sighting of sightings.filter(({ finding }) => isConflict(finding))) {
      const keys = this.#keysOf(repo, sighting);
      const searches = keys.map((key) => this.#search(repo, sighting, key));
      const stored = [...searches.flatMap(({ found }) => found), ...this.#aliased(repo, sighting, keys)];
      for (const id of [...stored.map(({ conflict_id }) => conflict_id), ...searches.map(({ free }) => free)]) {
        const earlier = byId.get(id);
        if (!earlier || isWorse(sighting, earlier)) byId.set(id, sighting);
      }
    }
    return byId;
  }

  /** From now on a sighting like this one is of the conflict `id`. */
  alias(repo: string, sighting: Sighting, id: string): void {
    for (const key of this.#keysOf(repo, sighting))
      if (this.table.underAlias(key)?.conflict_id !== id) this.table.addAlias(key, id);
  }

  /** The conflicts of these sides under `key`. Where one between other sides holds an id, the next is made from it. */
  #search(repo: string, sighting: Sighting, key: string): { found: StoredConflict[]; free: string } {
    const stored = this.table.get(key);
    if (!stored) return { found: [], free: key };
    const { found, free } = this.#search(repo, sighting, `cf-${digestOf([key]).slice(0, 20)}`);
    return { found: this.#isOfOtherWork(repo, stored, sighting) ? found : [stored, ...found], free };
  }

  /** A blocking conflict waits for a person even when its clash is over, and must hide no other clash with the base meanwhile. */
  #aliased(repo: string, sighting: Sighting, keys: string[]): StoredConflict[] {
    const standsFor = ({ status, life, finding }: StoredConflict) =>
      status !== "open" || (!life?.absent && finding.files.some((file) => sighting.finding.files.includes(file)));
    return keys
      .flatMap((key) => this.table.underAlias(key) ?? [])
      .filter((stored) =>
        stored.blocking && !isAgainstBase(stored.subject)
          ? standsFor(stored)
          : !this.#isOfOtherWork(repo, stored, sighting),
      );
  }

  /** Its names once led to these sides, but it has gone on against the base, or a name or a task has passed to other work. */
  #isOfOtherWork(repo: string, { subject, life }: StoredConflict, sighting: Sighting): boolean {
    const { sides } = sighting.subject;
    const work = this.#work.get(repo);
    const isOneWork = (a: string, b: string) => (work?.get(a) ?? a) === (work?.get(b) ?? b);
    // A scan's conflict follows its tasks from branch to branch.
    const isShared = ({ ref, task_id }: Side) =>
      sides.some((side) => isOneWork(side.ref, ref) || (life?.scanned && task_id && side.task_id === task_id));
    const isInUse = ({ ref }: Side, index: number) =>
      (index === 0 && isAgainstBase(subject)) || work?.get(ref)?.state === "in_flight";
    return subject.base !== undefined && subject.sides.some((side, index) => !isShared(side) && isInUse(side, index));
  }

  #keysOf(repo: string, sighting: Sighting): string[] {
    const { sides } = sighting.subject;
    // Completions on one branch, or in the base, have only their tasks to tell them apart.
    const isShared = sides[0].ref === sides[1].ref;
    const [firsts = [], seconds = []] = sides.map((side) => {
      if (isShared || side.landed || side.sha === "") return [identityOf(side)];
      const { refs = [side.ref], task_ids = [], past_task_ids = [] } = this.#work.get(repo)?.get(side.ref) ?? {};
      const tasks = [...task_ids.slice(0, NAMES_SEARCHED), ...past_task_ids].map((id) => `task:${id}`);
      return [...new Set([identityOf(side), ...refs.slice(-NAMES_SEARCHED).map((ref) => `ref:${ref}`), ...tasks])];
    });
    return firsts.flatMap((first) => seconds.map((second) => idOfNames(repo, sighting.finding, first, second)));
  }
}

export function isAgainstBase({ base, sides: [first] }: Subject): boolean {
  return first.task_id === undefined && first.ref === base?.ref;
}

/** Whether two findings quote the same clashing text, whatever their commits, line numbers and order of sides. */
export function isSameClash(a: Finding, b: Finding): boolean {
  // A finding that an earlier version stored may quote a secret. A verifier's output, which has no path, differs each run.
  const clashOf = ({ rule, files, evidence }: Finding) => [
    files,
    new Set(
      evidence
        .filter(({ path }) => path)
        .map((quoted) => `${quoted.path}\0${maskSecrets(lastingText(rule, quoted), quoted.path)}`),
    ),
  ];
  return isDeepStrictEqual(a.files, b.files) && isDeepStrictEqual(clashOf(a), clashOf(b));
}

/** A command's failure message holds times, addresses and line numbers, which change while the failure stays. */
function lastingText(rule: string, { line, text }: Evidence): string {
  return rule === "verification_failed" && line === 0 ? text.replace(/0x[\da-f]+|\d+/gi, "0") : text;
}

/**
 * Whether a sighting adds nothing to the stored one. A dispatcher that polls both branches of a pair sees the
 * conflict from each side, or against each base, in turn, and the stored wording must not flip each time.
 */
export function restates(sighting: Sighting, stored: Sighting): boolean {
  const [now, before] = [sighting.subject, stored.subject];
  if (canonicalJson(now) === canonicalJson(before))
    return canonicalJson(sighting.finding) === canonicalJson(stored.finding);
  const baseMoved = now.base?.ref === before.base?.ref && now.base?.sha !== before.base?.sha;
  const sameSides = [before.sides, before.sides.toReversed()].some(
    (sides) => canonicalJson(sides) === canonicalJson(now.sides),
  );
  return sameSides && isDeepStrictEqual(now.others, before.others) && !baseMoved && !isWorse(sighting, stored);
}

function isWorse(sighting: Sighting, other: Sighting): boolean {
  return sighting.finding.severity === "high" && other.finding.severity !== "high";
}
