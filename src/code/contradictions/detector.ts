import { LRUCache } from "lru-cache";
import { pace } from "../../base/pace.js";
import { LIMITS } from "../../model/limits.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import {
  CHANGES_KEPT,
  type Concern,
  cacheKeyOf,
  type Detector,
  type DetectorSettings,
  type FileGap,
  type RuleReport,
  type Stakes,
  type TreeChange,
} from "../analysis/change.js";
import { isReadable, Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, nameOf, type Snapshot } from "../analysis/snapshot.js";
import { spellingAny } from "../analysis/spelling.js";
import { yamlDocumentsOf } from "../analysis/yaml-files.js";
import { constantsOf } from "../languages/registry.js";
import { type ConfigNode, isConfig, isYaml } from "../settings.js";
import { disagreementsOf, editsOf, mayDrift, type SettingEdit } from "./edits.js";
import { holdsTranslations, standsAlone } from "./keys.js";
import { type Assignment, assignmentsIn, holdsSettings, readAssignments } from "./read.js";
import { equalRepeatsOf, repeatsOf } from "./repeats.js";
import { breakOf, type Contradiction, type FileAssignment } from "./wording.js";

/** The files of one change that each check reads. */
interface Files {
  /** Where a key may come twice. In most code that is a duplicate definition. */
  repeatable: Set<string>;
  comparable: string[];
}

/** A change with more such files is read only where the other side can matter. */
const READ_WHOLE = 30;
const FILES_AT_ONCE = 200;
const CACHE_BYTES = 4 * 1024 * 1024;

/** One setting that the two sides gave different values where git does not notice. */
export class SettingsDetector implements Detector {
  readonly #groups: ((path: string) => boolean)[];
  readonly #files = new LRUCache<string, Files>({
    max: CHANGES_KEPT,
    maxSize: 500_000,
    sizeCalculation: ({ repeatable, comparable }) => 10 + repeatable.size + comparable.length,
  });
  readonly #edits = new LRUCache<string, SettingEdit[]>({
    max: CHANGES_KEPT,
    maxSize: 50_000,
    sizeCalculation: ({ length }) => 1 + length,
  });
  readonly #parsed = new LRUCache<string, { assignments?: Assignment[] }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ assignments = [] }) => assignments.reduce((sum, { value }) => sum + 400 + value.length, 200),
  });

  constructor(
    private readonly sources: Sources,
    settings: DetectorSettings,
  ) {
    this.#groups = (settings.configGroups ?? []).map((group) => claimMatcher(group));
  }

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const paths = [...this.#filesOf(change).repeatable];
    const reshaped = await inBatches(paths, async (path) => ((await this.#keepsShape(change, path)) ? [] : [path]));
    const words = (await this.#whole(change)).map(({ lastWord }) => `~${lastWord}`);
    const offers = [...reshaped.map((path) => `:${path}`), ...words];
    // A constant that has only moved among the code still comes twice if the other side moves it and changes it.
    return { offers, needs: [...offers, ...paths.filter(constantsOf).map((path) => `:${path}`)], gaps: [] };
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    const { repeatable } = this.#filesOf(change);
    const edits = await this.#whole(change);
    const hadWord = spellingAny(driftingWords(edits), "within");
    return (path, { before }, session) => {
      if (repeatable.has(path)) return true;
      if (edits.length === 0 || !holdsSettings(path)) return false;
      return this.#groupsOf(path).length > 0 || hadWord(before, path, session);
    };
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const [one, two] = [this.#filesOf(first).repeatable, this.#filesOf(second).repeatable];
    const [few, many] = one.size < two.size ? [one, two] : [two, one];
    const gaps: FileGap[] = [];
    const shared = [...few].filter((path) => many.has(path));
    const repeats = await inBatches(shared, (path) => this.#repeats(first, second, merged(), path, gaps));
    const found = [...repeats, ...(await this.#disagreements(first, second, merged))];
    const shown = found.slice(0, LIMITS.logicalFindings);
    return { breaks: await Promise.all(shown.map((each) => breakOf(this.sources, each, [first, second]))), gaps };
  }

  /** Code keeps its constants. Any other file keeps all but its values, which can neither repeat a key nor stop the merge from being read. */
  async #keepsShape({ before, after }: TreeChange, path: string): Promise<boolean> {
    const [old, now] = await Promise.all([this.#read(before, path), this.#read(after, path)]);
    const layoutOf = (file: Assignment[]) =>
      file.map(({ name, kind, value, line }) => `${name} ${constantsOf(path) ? value : kind + line}`).join("\0");
    if (!old || !now || layoutOf(old) !== layoutOf(now)) return false;
    if (constantsOf(path)) return true;
    const blankedIn = async (snapshot: Snapshot, file: Assignment[]) => {
      const blob = snapshot.blob(path);
      const text = blob && (await this.sources.text(blob));
      return isReadable(text) ? withoutValues(text, file) : undefined;
    };
    const [one, two] = await Promise.all([blankedIn(before, old), blankedIn(after, now)]);
    return one !== undefined && one === two;
  }

  async #repeats(
    first: TreeChange,
    second: TreeChange,
    merged: Snapshot,
    path: string,
    gaps: FileGap[],
  ): Promise<Contradiction[]> {
    const blob = merged.blob(path);
    if (blob === first.after.blob(path) || blob === second.after.blob(path)) return [];
    const both = await this.#read(merged, path, gaps);
    // A template never could be read by key, and is no gap.
    const stoppedParsing = !both && blob !== IN_CONFLICT && !gaps.some((gap) => gap.path === path);
    if (stoppedParsing && (await this.#read(first.before, path))?.length) gaps.push({ path, cause: "unparsable" });
    if (!both || new Set(both.map(({ slot }) => slot)).size === both.length) return [];
    const [ours, theirs] = await Promise.all([this.#read(first.after, path), this.#read(second.after, path)]);
    // A constant that both sides add is a duplicate definition. Only one that both moved is left for this rule.
    const had = constantsOf(path) && new Set((await this.#read(first.before, path))?.map(({ name }) => name));
    const repeats = repeatsOf(ours ?? [], theirs ?? [], both).filter(([{ name }]) => had?.has(name) ?? true);
    const equal = isConfig(path) ? equalRepeatsOf(ours ?? [], theirs ?? [], both) : [];
    return [...repeats, ...equal].map(([one, two]) => ({
      cause: one.value === two.value || holdsTranslations(path) ? "doubled" : "repeated",
      first: { ...one, path },
      second: { ...two, path },
    }));
  }

  async #disagreements(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<Contradiction[]> {
    const [one, two] = [this.#filesOf(first).comparable.length, this.#filesOf(second).comparable.length];
    if (one === 0 || two === 0) return [];
    const [small, large] = one < two ? [first, second] : [second, first];
    const known = await this.#whole(small);
    if (known.length === 0) return [];
    const rest = await (Math.max(one, two) <= READ_WHOLE ? this.#whole(large) : this.#near(large, known));
    const candidates = small === first ? disagreementsOf(known, rest) : disagreementsOf(rest, known);
    return inBatches(candidates, async (found) => {
      if (!(await this.#holds(merged(), found.first)) || !(await this.#holds(merged(), found.second))) return [];
      // A side that has both values itself means them to differ.
      if ((await this.#holds(first.after, found.second)) || (await this.#holds(second.after, found.first))) return [];
      return [found];
    });
  }

  async #holds(snapshot: Snapshot, { path, name, value }: FileAssignment): Promise<boolean> {
    return ((await this.#read(snapshot, path)) ?? []).some((each) => each.name === name && each.value === value);
  }

  #filesOf(change: TreeChange): Files {
    let files = this.#files.get(cacheKeyOf(change));
    if (!files) {
      const { paths, before, after } = change;
      const kept = paths.filter((path) => holdsSettings(path) && after.blob(path));
      files = {
        repeatable: new Set(kept.filter((path) => constantsOf(path)?.repeatable ?? true)),
        comparable: kept.filter((path) => this.#groupsOf(path).length > 0 || (before.blob(path) && !standsAlone(path))),
      };
      this.#files.set(cacheKeyOf(change), files);
    }
    return files;
  }

  #groupsOf(path: string): number[] {
    return this.#groups.flatMap((matches, index) => (matches(path) ? index : []));
  }

  async #whole(change: TreeChange): Promise<SettingEdit[]> {
    const known = this.#edits.get(cacheKeyOf(change));
    if (known) return known;
    const edits = await inBatches(this.#filesOf(change).comparable, (path) => this.#editsIn(change, path));
    this.#edits.set(cacheKeyOf(change), edits);
    return edits;
  }

  /** The edits in grouped files, and in those that may have held what the other side changed. */
  async #near(change: TreeChange, others: SettingEdit[]): Promise<SettingEdit[]> {
    const [hadWord, session] = [spellingAny(driftingWords(others), "within"), new Session(this.sources)];
    const near = await session.map(this.#filesOf(change).comparable, (path) =>
      this.#groupsOf(path).length > 0 || hadWord(change.before, path, session) ? path : [],
    );
    return inBatches(near.flat(), (path) => this.#editsIn(change, path));
  }

  async #editsIn(side: TreeChange, path: string): Promise<SettingEdit[]> {
    const [before, after] = await Promise.all([this.#read(side.before, path), this.#read(side.after, path)]);
    return before && after ? editsOf({ path, groups: this.#groupsOf(path) }, before, after) : [];
  }

  /** A missing file has no assignments. Undefined when it cannot be read by key, as a template cannot. */
  async #read(snapshot: Snapshot, path: string, gaps: FileGap[] = []): Promise<Assignment[] | undefined> {
    const blob = snapshot.blob(path);
    if (blob === IN_CONFLICT) return undefined;
    if (!blob) return [];
    const key = blob + nameOf(path);
    let parsed = this.#parsed.get(key);
    if (!parsed) {
      const content = await (isYaml(path) ? yamlDocumentsOf(this.sources, blob) : this.sources.text(blob));
      if (content && !isReadable<string | ConfigNode[]>(content))
        return void gaps.push({ path, cause: content.unreadable });
      await pace();
      parsed = this.#parsed.get(key) ?? { assignments: assignmentsOf(path, content) };
      this.#parsed.set(key, parsed);
    }
    return parsed.assignments;
  }
}

function assignmentsOf(path: string, content: string | ConfigNode[] | undefined): Assignment[] | undefined {
  // A copy, since slices of a text would keep all of it in memory.
  return typeof content === "string" ? structuredClone(readAssignments(nameOf(path), content)) : assignmentsIn(content);
}

/** Blanks at most one value of each line, and only where it is written as it reads. */
function withoutValues(text: string, file: Assignment[]): string {
  const values = new Map(file.filter(({ kind }) => kind === "scalar").map(({ line, value }) => [line, value]));
  const blanked = text.split("\n").map((line, index) => {
    const value = values.get(index + 1);
    const at = value ? line.lastIndexOf(value) : -1;
    return value && at >= 0 ? `${line.slice(0, at)}\0${line.slice(at + value.length)}` : line;
  });
  return blanked.join("\n");
}

function driftingWords(edits: SettingEdit[]): string[] {
  return [...new Set(edits.filter(mayDrift).map(({ lastWord }) => lastWord))];
}

/** Bounds how many texts are in memory at once. */
async function inBatches<Item, Result>(items: Item[], work: (item: Item) => Promise<Result[]>): Promise<Result[]> {
  const results: Result[][] = [];
  for (let from = 0; from < items.length; from += FILES_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(from, from + FILES_AT_ONCE).map(work))));
  }
  return results.flat();
}
