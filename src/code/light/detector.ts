import { LRUCache } from "lru-cache";
import { LIMITS } from "../../model/limits.js";
import type { Concern, Detector, FileGap, RuleReport, Stakes, TreeChange } from "../analysis/change.js";
import { isReadable, Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { lightLanguageOf } from "../languages/registry.js";
import { doubledNames } from "./duplicates.js";
import { familyOf } from "./language.js";
import { type NameDelta, nameDeltaOf } from "./profile.js";
import { wordPattern } from "./search.js";
import { brokenUses, type NamedSide } from "./uses.js";

const CACHE_BYTES = 12 * 1024 * 1024;

/** The rules about names, for the languages in which they are matched by spelling across the tree. */
export class LightDetector implements Detector {
  /** By a file's two versions. */
  readonly #deltas = new LRUCache<string, NameDelta>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ uses, defined, disturbed }) => 800 + uses.length * 200 + (defined.size + disturbed.size) * 60,
  });

  constructor(private readonly sources: Sources) {}

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const { deltas, gaps } = await this.#read(change);
    const mutual = deltas.flatMap(({ path, defined }) => [...defined].map((name) => `light+${path}\0${name}`));
    const disturbed = deltas.flatMap(({ family, disturbed }) =>
      [...disturbed].map((name) => `light=${family}\0${name}`),
    );
    const used = deltas.flatMap(({ family, uses }) => uses.map(({ name }) => `light=${family}\0${name}`));
    return { offers: [...mutual, ...disturbed], needs: new Set([...mutual, ...used]), gaps };
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    const { deltas } = await this.#read(change);
    if (deltas.length === 0) return () => false;
    const paths = new Set(deltas.map(({ path }) => path));
    const families = new Set(deltas.map(({ family }) => family));
    const companions = [...new Set(deltas.flatMap(({ path }) => lightLanguageOf(path)?.companions ?? []))];
    const disturbed = wordPattern(new Set(deltas.flatMap(({ disturbed }) => [...disturbed])));
    const used = new Set(deltas.flatMap(({ uses }) => uses.map(({ name }) => name)));
    const spelling = wordPattern(used);
    return (path, large, session) => {
      const spells = (pattern: RegExp) =>
        [large.after.blob(path), large.before.blob(path)].some((blob) => {
          const text = blob && blob !== IN_CONFLICT ? session.text(blob) : undefined;
          return isReadable(text) && text.search(pattern) >= 0;
        });
      const language = lightLanguageOf(path);
      if (!language || !families.has(familyOf(language)))
        return companions.some((files) => files.test(path)) && large.before.has(path) !== large.after.has(path);
      if (paths.has(path) || spells(disturbed)) return true;
      if (!spells(spelling)) return false;
      const delta = this.#deltaOf(large, path, session);
      return [...delta.disturbed, ...delta.defined].some((name) => used.has(name));
    };
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const [one, two] = await Promise.all([this.#read(first), this.#read(second)]);
    const gaps = [...two.gaps, ...one.gaps];
    if (one.deltas.length === 0 || two.deltas.length === 0) return { breaks: [], gaps };
    const session = new Session(this.sources);
    const breaks = [
      ...(await brokenUses(two, one, merged, session)),
      ...(await brokenUses(one, two, merged, session)),
      ...(await doubledNames(one, two, merged, session)),
    ];
    return { breaks, gaps };
  }

  async #read(change: TreeChange): Promise<NamedSide & { gaps: FileGap[] }> {
    const paths = change.paths.filter(lightLanguageOf);
    if (paths.length === 0) return { change, deltas: [], gaps: [] };
    const session = new Session(this.sources);
    const deltas = await session.map(paths.slice(0, LIMITS.analysedFiles), (path) =>
      this.#deltaOf(change, path, session),
    );
    const gaps = [
      ...deltas.flatMap(({ path, cause }) => (cause ? { path, cause } : [])),
      ...paths.slice(LIMITS.analysedFiles).map((path): FileGap => ({ path, cause: "too_many" })),
    ];
    return { change, deltas, gaps };
  }

  #deltaOf(change: Pick<TreeChange, "before" | "after">, path: string, session: Session): NameDelta {
    const key = `${change.before.blob(path)} ${change.after.blob(path)} ${path}`;
    const known = this.#deltas.get(key);
    if (known) return known;
    const delta = nameDeltaOf(change, path, session);
    if (!session.hasMetUnparsable) this.#deltas.set(key, delta);
    return delta;
  }
}
