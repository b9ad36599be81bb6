import { LRUCache } from "lru-cache";
import { groupBy } from "../../base/collections.js";
import { LIMITS } from "../../model/limits.js";
import type { Break, Concern, Detector, Quote, RuleReport, Stakes, TreeChange } from "../analysis/change.js";
import { mutualStakes } from "../analysis/change.js";
import { ChangedFiles, type TextChange } from "../analysis/changed-files.js";
import { isReadable, mapAll, Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { isSample } from "../contradictions/keys.js";
import { isTestFile, isVendored, sourceKindOf } from "../languages/registry.js";
import { newLines } from "../slips/undone.js";
import { linesOf } from "../text/line-edits.js";
import { areTwins, functionNamesOf, functionsOf, type NewFunction } from "./functions.js";

interface FileFunctions {
  added: NewFunction[];
  /** The names that it no longer defines. */
  lost: string[];
}

/** Twins nearly always share one of their lowest few hashes, and other functions seldom do. */
const KEYS = 5;
const FILES_READ = 300;
const GENERATED = /\b(do not (edit|modify)|auto-?generated|@generated|code generated)\b/i;

const isOwnCode = (path: string) =>
  !!sourceKindOf(path) &&
  !isTestFile(path) &&
  !isSample(path) &&
  !isVendored(path) &&
  !/(^|\/)(migrations?|migrate|versions|dist|bench\w*)\//i.test(path);
const keysOf = ({ runs }: NewFunction) => runs.slice(0, KEYS).map((run) => `≈${run}`);

/** Nearly the same function, which both sides add under different names or paths. */
export class TwinDetector implements Detector {
  readonly #files: ChangedFiles<FileFunctions>;

  constructor(private readonly sources: Sources) {
    this.#files = new ChangedFiles(sources, (file) => this.#functionsIn(file));
  }

  async stakesOf(change: TreeChange): Promise<Stakes> {
    return mutualStakes((await this.#addedBy(change, change.paths)).flatMap(keysOf));
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    return concernFor(await this.#addedBy(change, change.paths));
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const [small, large] = first.paths.length < second.paths.length ? [first, second] : [second, first];
    const few = await this.#addedBy(small, small.paths);
    if (few.length === 0) return { breaks: [], gaps: [] };
    const [session, concerns] = [new Session(this.sources), concernFor(few)];
    const near = large.isLarge
      ? await session.map(large.paths, (path) => (concerns(path, large, session) ? path : []))
      : large.paths;
    const many = await this.#addedBy(large, near.flat());
    const [theirs, ours] = small === first ? [few, many] : [many, few];

    const byKey = groupBy(
      theirs.flatMap((added) => keysOf(added).map((key) => ({ key, added }))),
      ({ key }) => key,
    );
    const isAmong = (all: NewFunction[], { path, name }: NewFunction) =>
      all.some((each) => each.path === path && each.name === name);
    const stays = ({ path }: NewFunction) => (merged().blob(path) ?? IN_CONFLICT) !== IN_CONFLICT;
    const breaks = ours.flatMap((own) => {
      const rivals = keysOf(own).flatMap((key) => byKey.get(key)?.map(({ added }) => added) ?? []);
      // A side that has both means to.
      const twin = rivals.find((other) => areTwins(own, other) && !isAmong(ours, other) && !isAmong(theirs, own));
      return twin && stays(own) && stays(twin) ? [duplicateWork([second, own], [first, twin])] : [];
    });
    return { breaks: breaks.slice(0, LIMITS.logicalFindings), gaps: [] };
  }

  /** A function that only moves is not new. */
  async #addedBy(change: TreeChange, paths: string[]): Promise<NewFunction[]> {
    const read = await Promise.all(
      paths
        .filter(isOwnCode)
        .slice(0, FILES_READ)
        .map((path) => this.#files.read(change, path)),
    );
    const files = read.filter((file) => isReadable(file));
    const lost = new Set(files.flatMap((file) => file.lost));
    return files.flatMap(({ added }) => added).filter(({ name }) => !lost.has(name));
  }

  async #functionsIn({ path, after, blobs }: TextChange): Promise<FileFunctions | undefined> {
    const extension = sourceKindOf(path)?.extension as string;
    const [old, now] = await Promise.all(blobs.map((blob) => (blob ? this.sources.facts(blob, extension) : undefined)));
    if ((old && !isReadable(old)) || (now && !isReadable(now))) return undefined;
    const [had, has] = [old, now].map((facts) => new Set(facts ? functionNamesOf(facts) : [])) as [
      Set<string>,
      Set<string>,
    ];
    const isWritten = after !== undefined && now && !GENERATED.test(after.slice(0, 1000));
    return {
      added: isWritten ? functionsOf(path, after, now, (name) => !had.has(name)) : [],
      lost: [...had].filter((name) => !has.has(name)),
    };
  }
}

/** A file concerns some functions if the lines that it gains have most of the words of one. One that goes may show that a function only moved. */
function concernFor(functions: NewFunction[]): Concern {
  const vocabularies = functions.map(({ vocabulary }) => vocabulary.filter((word) => !word.startsWith('"')));
  return (path, { before, after }, session) => {
    if (functions.length === 0 || !isOwnCode(path)) return false;
    return changedWordsOf([before.blob(path), after.blob(path)], session).some((words) =>
      vocabularies.some((all) => all.filter((word) => words.has(word)).length >= 0.7 * all.length),
    );
  };
}

/** The base's changes are held against every piece of work. */
const changedWords = new LRUCache<string, Set<string>[]>({
  maxSize: 200_000,
  sizeCalculation: (sides) => sides.reduce((sum, { size }) => sum + size, 20),
});

/** The words of the lines that a file gains, and of those that it loses. */
function changedWordsOf(blobs: (string | undefined)[], session: Session): Set<string>[] {
  const known = changedWords.get(blobs.join());
  if (known) return known;
  const [old = [], now = []] = mapAll(blobs, (blob) => {
    const text = blob && blob !== IN_CONFLICT ? session.text(blob) : "";
    return linesOf(isReadable(text) ? text : "");
  });
  const sides = [newLines(old, now), newLines(now, old)].map(
    // A copy, since slices would keep the whole file in memory.
    (lines) => structuredClone(new Set(lines.join("\n").match(/[\p{L}\p{N}_$]+/gu))),
  );
  changedWords.set(blobs.join(), sides);
  return sides;
}

type AddedBy = [side: TreeChange, added: NewFunction];

function duplicateWork(ours: AddedBy, theirs: AddedBy): Break {
  const quote = ([side, { path, line, heading }]: AddedBy): Quote => ({ side, path, line, text: heading });
  const [[, own], [, twin]] = [ours, theirs];
  const advice = (dropped: NewFunction, kept: NewFunction, other: string) =>
    `Merge ${other}, and use its ${kept.name} from ${kept.path} in place of your ${dropped.name}`;
  return {
    rule: "duplicate_work",
    severity: "medium",
    // The same whichever side asks.
    symbol: [own.name, twin.name].sort()[0] as string,
    quotes: [quote(ours), quote(theirs)],
    describe: ({ here, there, line }) =>
      `${here} adds ${own.name} at ${own.path}:${line}, and ${there} adds nearly the same code as ${twin.name} in ${twin.path}`,
    recommendation: "Keep one of the two, and use it in both places",
    advise: ({ here, there }) => [advice(own, twin, there), advice(twin, own, here)],
  };
}
