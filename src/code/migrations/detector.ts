import { LRUCache } from "lru-cache";
import { groupBy } from "../../base/collections.js";
import { shellLine } from "../../base/wording.js";
import {
  type Advice,
  type Break,
  CHANGES_KEPT,
  type Concern,
  cacheKeyOf,
  type Detector,
  type FileGap,
  mutualStakes,
  type Quote,
  type RuleReport,
  type Stakes,
  type TreeChange,
} from "../analysis/change.js";
import { isReadable, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, nameOf, type Snapshot } from "../analysis/snapshot.js";
import { sourceKindOf } from "../languages/registry.js";
import { forkOf, type Migration, MigrationGraph, twinsOf } from "./graph.js";
import { holdsAlone, type NumberedMigration, nextFreeNumber, numberedOf, renumbered, slotOf } from "./numbers.js";
import type { Revision } from "./revision.js";

/** What the paths of one change say. */
interface Touched {
  /** New files, by folder and number. */
  added: Map<string, NumberedMigration[]>;
  graphs: Set<string>;
}

type Sides = [first: TreeChange, second: TreeChange];

const CLASH = { rule: "migration_clash", severity: "high" } as const;

const graphFolderOf = (path: string) => sourceKindOf(path)?.language.migrations?.graphFolderOf(path);

/** One migration number taken twice, and a migration graph that the merge forks. */
export class MigrationDetector implements Detector {
  readonly #touched = new LRUCache<string, Touched>({
    max: CHANGES_KEPT,
    maxSize: 200_000,
    sizeCalculation: ({ added, graphs }) => 5 + added.size + graphs.size,
  });
  readonly #revisions = new LRUCache<string, { revision?: Revision }>({ max: 20_000 });

  constructor(private readonly sources: Sources) {}

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const { added, graphs } = this.#touchedBy(change);
    return mutualStakes([...added.keys(), ...graphs].map((place) => `#${place}`));
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    const { added, graphs } = this.#touchedBy(change);
    return (path) => (added.size > 0 && !!numberedOf(path)) || (graphs.size > 0 && graphFolderOf(path) !== undefined);
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const [one, two] = [this.#touchedBy(first), this.#touchedBy(second)];
    const report: RuleReport = { breaks: [], gaps: [] };
    const judged = new Set<string>();
    for (const folder of one.graphs) {
      if (!two.graphs.has(folder)) continue;
      const graphOf = (snapshot: Snapshot) => this.#graph(snapshot, folder, report.gaps);
      const [left, right, both] = await Promise.all([graphOf(first.after), graphOf(second.after), graphOf(merged())]);
      if (!left || !right || !both) continue;
      const found = await this.#graphBreaks([first, second], [left, right, both]);
      report.breaks.push(...found);
      // A declared id makes the file's name mean nothing, and a fork is reported once.
      for (const { path, declaredId } of both.migrations) if (declaredId || found.length > 0) judged.add(path);
    }
    for (const [slot, ours] of one.added) {
      const theirs = two.added.get(slot);
      if (!theirs) continue;
      const left = (files: NumberedMigration[]) => files.filter(({ path }) => merged().blob(path) && !judged.has(path));
      report.breaks.push(...numberBreaks([first, second], left(ours), left(theirs)));
    }
    return report;
  }

  #touchedBy(change: TreeChange): Touched {
    let touched = this.#touched.get(cacheKeyOf(change));
    if (!touched) {
      const { paths, before, after } = change;
      const added = paths.filter((path) => after.blob(path) && !before.blob(path));
      const numbered = added.flatMap((path) => numberedOf(path) ?? []);
      touched = {
        added: groupBy(numbered, slotOf),
        graphs: new Set(paths.flatMap((path) => graphFolderOf(path) ?? [])),
      };
      this.#touched.set(cacheKeyOf(change), touched);
    }
    return touched;
  }

  /** Undefined when a file cannot be read, since a missing link would look like a fork. */
  async #graph(snapshot: Snapshot, folder: string, gaps: FileGap[]): Promise<MigrationGraph | undefined> {
    const read = async (path: string): Promise<Migration[] | undefined> => {
      const blob = snapshot.blob(path) as string;
      if (blob === IN_CONFLICT) return undefined;
      const language = sourceKindOf(path)?.language;
      const key = blob + language?.name;
      let known = this.#revisions.get(key);
      if (!known) {
        const text = await this.sources.text(blob);
        if (!isReadable(text)) return void gaps.push({ path, cause: text.unreadable });
        // A copy, since slices would keep the whole file in memory.
        known = { revision: structuredClone(language?.migrations?.readRevision(text)) };
        this.#revisions.set(key, known);
      }
      const { revision } = known;
      return revision ? [{ ...revision, path, id: revision.declaredId ?? nameOf(path).replace(/\.\w+$/, "") }] : [];
    };
    const paths = snapshot.filesBelow(folder).filter((path) => graphFolderOf(path) === folder);
    const files = await Promise.all(paths.map(read));
    return files.includes(undefined) ? undefined : new MigrationGraph(files.flatMap((file) => file ?? []));
  }

  async #graphBreaks(
    [first, second]: Sides,
    graphs: [MigrationGraph, MigrationGraph, MigrationGraph],
  ): Promise<Break[]> {
    const twins = twinsOf(...graphs);
    const fork = twins ? { starts: twins, parent: undefined } : forkOf(...graphs);
    if (!fork) return [];
    const [one, two] = fork.starts;
    const [number, other] = fork.starts.map(({ id, declaredId }) => declaredId ?? /^\d+/.exec(id)?.[0]);
    const after = fork.parent ? ` after ${fork.parent}` : "";
    const fault = twins ? `are both revision ${one.id}` : `fork the migration graph${after}, which leaves two heads`;
    const follow = (own: Migration, rival: Migration, side: string) =>
      `Merge ${side}, and ${twins ? `give ${own.path} a new revision id and make it` : `make ${own.path}`} follow ${rival.id}`;
    return [
      {
        ...CLASH,
        symbol: (number === other ? number : undefined) ?? fork.parent ?? two.id,
        quotes: await Promise.all([this.#quote(second, two), this.#quote(first, one)]),
        describe: ({ here, there }) => `${two.path} from ${here} and ${one.path} from ${there} ${fault}`,
        recommendation: twins ? "Give the later revision a new id, and make it follow the other" : one.remedy,
        advise: ({ here, there }) => [follow(two, one, there), follow(one, two, here)],
      },
    ];
  }

  async #quote(side: TreeChange, { path, line }: Migration): Promise<Quote> {
    const blob = side.after.blob(path);
    const text = blob && blob !== IN_CONFLICT ? await this.sources.text(blob) : undefined;
    const quoted = isReadable(text) ? text.split(/\r?\n/)[line - 1] : undefined;
    return quoted ? { side, path, line, text: quoted } : { side, path, line: 0, text: "a head of the migration graph" };
  }
}

function numberBreaks([first, second]: Sides, ours: NumberedMigration[], theirs: NumberedMigration[]): Break[] {
  const [one, two] = [ours, theirs].map((files) => files.find(({ undoes }) => !undoes));
  // With one title and one spelling of the number, the two are dialects of one migration.
  if (!one || !two || (one.title === two.title && one.written === two.written)) return [];
  if (!holdsAlone(first.after, one) || !holdsAlone(second.after, two)) return [];
  const quote = (side: TreeChange, { path, written }: NumberedMigration): Quote => {
    return { side, path, line: 0, text: `takes migration number ${written}` };
  };
  const free = nextFreeNumber(two, [first.after, second.after]);
  const renumber = ({ path }: NumberedMigration, files: NumberedMigration[]): Advice => {
    if (!free) return `Give ${path} the next free number`;
    const places = new Map(files.map((file) => renumbered(file, free)));
    // git moves only what it tracks, and a migration that was just written is not tracked yet.
    const moves = [...places].map(([from, to]) => shellLine("git", "mv", "--", from, to));
    const command = [shellLine("git", "add", "--", ...places.keys()), ...moves].join(" && ");
    return { text: `Renumber ${path} to ${free}`, command };
  };
  return [
    {
      ...CLASH,
      symbol: two.written,
      quotes: [quote(second, two), quote(first, one)],
      describe: ({ here, there }) =>
        `${two.path} from ${here} and ${one.path} from ${there} both take migration number ${two.written}`,
      recommendation: "Give the migration that lands later the next free number",
      advise: () => [renumber(two, theirs), renumber(one, ours)],
    },
  ];
}
