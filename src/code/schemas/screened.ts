import { LRUCache } from "lru-cache";
import {
  type Break,
  CHANGES_KEPT,
  cacheKeyOf,
  type Detector,
  type FileGap,
  type TreeChange,
} from "../analysis/change.js";
import type { Session } from "../analysis/session.js";
import type { Snapshot } from "../analysis/snapshot.js";

export interface PlainStakes {
  offers: Set<string>;
  needs: Set<string>;
  gaps: FileGap[];
}

/** One comparison. Whatever cannot be read during it goes into `gaps`. */
export interface Encounter {
  first: TreeChange;
  second: TreeChange;
  merged: Snapshot;
  gaps: FileGap[];
}

/** A rule that reads files of its own kind. */
export interface ScreenedRule {
  reads(path: string): boolean;
  /** Narrows `reads` by content, where most files with such a path hold nothing for the rule. */
  mayMatter?(blob: string, path: string, session: Session): boolean;
  /** Fills in `stakes`, given the paths of the change that the rule reads. */
  addStakes(change: TreeChange, paths: string[], stakes: PlainStakes): Promise<void> | void;
  breaks(encounter: Encounter): Promise<Break[]> | Break[];
}

const NO_STAKES: PlainStakes = { offers: new Set(), needs: new Set(), gaps: [] };

export function addMutual({ offers, needs }: PlainStakes, key: string): void {
  offers.add(key);
  needs.add(key);
}

const meets = (one: PlainStakes, two: PlainStakes) => [...one.offers].some((key) => two.needs.has(key));

/** A detector that runs `rule` only where the stakes meet, so that screening and comparing cannot disagree. */
export function screened(rule: ScreenedRule): Detector {
  const known = new LRUCache<string, PlainStakes>({
    max: CHANGES_KEPT,
    maxSize: 200_000,
    sizeCalculation: ({ offers, needs, gaps }) => 5 + offers.size + needs.size + gaps.length,
  });
  async function stakesOf(change: TreeChange): Promise<PlainStakes> {
    let stakes = known.get(cacheKeyOf(change));
    if (stakes) return stakes;
    const paths = change.paths.filter(rule.reads);
    stakes = paths.length > 0 ? { offers: new Set(), needs: new Set(), gaps: [] } : NO_STAKES;
    if (paths.length > 0) await rule.addStakes(change, paths, stakes);
    known.set(cacheKeyOf(change), stakes);
    return stakes;
  }
  return {
    async stakesOf(change) {
      const { offers, needs, gaps } = await stakesOf(change);
      return { offers: [...offers], needs, gaps };
    },
    async concernOf(change) {
      const { offers, needs } = await stakesOf(change);
      if (offers.size + needs.size === 0) return () => false;
      return (path, { before, after }, session) =>
        rule.reads(path) &&
        [before.blob(path), after.blob(path)].some((blob) => blob && (rule.mayMatter?.(blob, path, session) ?? true));
    },
    async compare(first, second, merged) {
      const small = first.isLarge ? second : second.isLarge && first;
      const own = small && (await stakesOf(small));
      if (own && own.offers.size + own.needs.size === 0) return { breaks: [], gaps: own.gaps };
      const [one, two] = await Promise.all([stakesOf(first), stakesOf(second)]);
      const gaps = [...one.gaps, ...two.gaps];
      if (!meets(one, two) && !meets(two, one)) return { breaks: [], gaps };
      const breaks = await rule.breaks({ first, second, merged: merged(), gaps });
      return { breaks, gaps: [...new Map(gaps.map((gap) => [gap.path, gap])).values()] };
    },
  };
}
