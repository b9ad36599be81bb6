import { LRUCache } from "lru-cache";
import { LIMITS } from "../../model/limits.js";
import {
  type Break,
  type Concern,
  cacheKeyOf,
  type Detector,
  type FileGap,
  type RuleReport,
  type Stakes,
  type TreeChange,
} from "../analysis/change.js";
import { FileProfiles } from "../analysis/file-profile.js";
import { concernOf, focusOn } from "../analysis/focus.js";
import type { ChangeProfile } from "../analysis/profile.js";
import { profileOf, sitesAtRisk, sourcePathsOf } from "../analysis/profile.js";
import { Session, type Sources } from "../analysis/session.js";
import type { UseSite } from "../analysis/sites.js";
import { folderOf, type Snapshot } from "../analysis/snapshot.js";
import { Tree } from "../analysis/tree.js";
import { duplicatesOf, suspectsOf } from "./duplicates.js";
import { keysSetByBoth, repeatsOf } from "./repeated-keys.js";
import { methodsAtRisk, untracedBreaksOf } from "./untraced-calls.js";
import { unusedImportOf, weakenedImports } from "./unused-imports.js";
import { breaksAt } from "./uses.js";

const CACHE_BYTES = 12 * 1024 * 1024;

/** The rules about names: signatures, missing and duplicate symbols, unimplemented members. */
export class SymbolDetector implements Detector {
  readonly #profiles = new LRUCache<string, ChangeProfile, TreeChange>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ users, dependencies, touches }) =>
      1000 + users.reduce((sum, { sites }) => sum + sites.size, 0) + (dependencies.size + touches.length * 4) * 100,
    // A profile that is evicted while it is being made is still wanted by its caller.
    ignoreFetchAbort: true,
    fetchMethod: (_id, _stale, { context }) => this.#profile(context),
  });

  readonly #files: FileProfiles;

  constructor(private readonly sources: Sources) {
    this.#files = new FileProfiles(sources);
  }

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const { deltas, touches, named, users, dependencies, gaps } = await this.#whole(change);
    const mutual = [...deltas].flatMap(([path, { added, lessUsed, keysSet }]) => [
      ...[...added].map((name) => `+${folderOf(path)}\0${name}`),
      ...lessUsed.map((name) => `-${path}\0${name}`),
      ...keysSet.map((key) => `:${path}\0${key}`),
    ]);
    const methods = (which: "methodsChanged" | "methodsCalled") =>
      [...deltas.values()].flatMap((delta) => delta[which].map((name) => `.${name}`));
    const needs = new Set([...mutual, ...methods("methodsCalled")]);
    for (const key of users.length > 0 ? dependencies : []) needs.add(key);
    for (const { sites } of users) for (const name of sites.names) needs.add(`=${name}`);
    const redefined = named.flatMap(({ key, names }) => [...names].map((name): [string, string] => [key, `=${name}`]));
    return { offers: [...touches, ...redefined, ...mutual, ...methods("methodsChanged")], needs, gaps };
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    return concernOf(change, await this.#whole(change));
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const [one, two] = await this.#profilesOf(first, second);
    const gaps = [...two.gaps, ...one.gaps];
    const risks = [sitesAtRisk(one, two), sitesAtRisk(two, one)].map(distinct) as [UseSite[], UseSite[]];
    const suspects = suspectsOf(one, two);
    const imports = weakenedImports(one, two);
    const literals = keysSetByBoth(one, two);
    const methods = [methodsAtRisk(one, two), methodsAtRisk(two, one)] as const;
    if ([...risks, ...methods, suspects, imports, literals].every(({ length }) => length === 0))
      return { breaks: [], gaps };

    const session = new Session(this.sources);
    const alone = (change: TreeChange) => ({ change, tree: new Tree(change.after, session) });
    const [a, b] = [alone(first), alone(second)];
    const tree = new Tree(merged(), session);
    const [forward, backward] = [
      { own: a, other: b, merged: tree },
      { own: b, other: a, merged: tree },
    ];
    const checks: (() => Break[])[] = [
      ...risks[1].map((site) => () => breaksAt(backward, site)),
      ...risks[0].map((site) => () => breaksAt(forward, site)),
      ...suspects.map((suspect) => () => duplicatesOf(forward, suspect)),
      ...methods[1].map((method) => () => untracedBreaksOf(backward, method)),
      ...methods[0].map((method) => () => untracedBreaksOf(forward, method)),
      ...literals.map((path) => () => repeatsOf(forward, path, new Tree(first.before, session))),
      ...imports.map((imported) => () => unusedImportOf(forward, imported)),
    ];
    return { breaks: (await session.map(checks, (check) => check())).flat(), gaps };
  }

  async #profilesOf(first: TreeChange, second: TreeChange): Promise<[ChangeProfile, ChangeProfile]> {
    if (!first.isLarge && !second.isLarge) return Promise.all([this.#whole(first), this.#whole(second)]);
    const isSmaller = () => sourcePathsOf(first).length < sourcePathsOf(second).length;
    const [small, large] = second.isLarge && (!first.isLarge || isSmaller()) ? [first, second] : [second, first];
    const whole = await this.#whole(small);
    const focus = await focusOn(new Session(this.sources), large, small, whole);
    const focused = await this.#profile(large, focus.paths, focus.words);
    return small === first ? [whole, focused] : [focused, whole];
  }

  #whole(change: TreeChange): Promise<ChangeProfile> {
    return this.#profiles.forceFetch(cacheKeyOf(change), { context: change });
  }

  async #profile(change: TreeChange, paths = sourcePathsOf(change), words?: string[]): Promise<ChangeProfile> {
    const profile = await profileOf(this.#files, change, {
      paths: paths.slice(0, LIMITS.analysedFiles),
      words,
    });
    const skipped = paths.slice(LIMITS.analysedFiles).map((path): FileGap => ({ path, cause: "too_many" }));
    return { ...profile, gaps: [...profile.gaps, ...skipped] };
  }
}

/** Uses with one key are judged together. */
function distinct(sites: UseSite[]): UseSite[] {
  return [...new Map(sites.map((site) => [`${site.path}\0${site.key}`, site])).values()];
}
