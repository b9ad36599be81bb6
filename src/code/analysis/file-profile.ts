import { LRUCache } from "lru-cache";
import { sha256 } from "../../base/canonical.js";
import { groupBy, zip } from "../../base/collections.js";
import { statusOf } from "../rules/status.js";
import type { FileGap, TreeChange } from "./change.js";
import type { Delta } from "./delta.js";
import { FileEdits, usesOf } from "./file-edits.js";
import type { Sources } from "./session.js";
import { Session } from "./session.js";
import { Sites, type UseSite } from "./sites.js";
import type { SourceFile } from "./tree.js";
import { answersOf, Tree } from "./tree.js";

/** What a change does in one file. It holds no facts, so it is small. */
export interface FileProfile {
  delta: Omit<Delta, "uses">;
  cause?: FileGap["cause"];
  sites: Sites;
  /** The `DEPENDS` keys that its sites used. */
  dependencies: Set<string>;
  /** A digest of the tree's answers to those. The profile holds in every tree that answers alike. */
  answers: string;
}

const CACHE_BYTES = 20 * 1024 * 1024;
/** One file is read as it forked and as it lands, and the two trees may answer differently. */
const VERSIONS_KEPT = 2;

/** The profiles of changed files, by their two versions. One is made again only when something that it read has changed. */
export class FileProfiles {
  readonly #known = new LRUCache<string, FileProfile[]>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (profiles) =>
      profiles.reduce(
        (sum, { delta, sites, dependencies }) =>
          sum + 1000 + sites.size + dependencies.size * 40 + delta.names.size * 160,
        1,
      ),
  });

  readonly #edits = new FileEdits();

  constructor(readonly sources: Sources) {}

  /** With `words`, only uses that spell one of them, directly or through an alias, are followed. */
  async of(change: TreeChange, paths: string[], words?: string[]): Promise<Map<string, FileProfile>> {
    const session = new Session(this.sources);
    // In the order given, and not that in which they load.
    const profiles = new Map<string, FileProfile | undefined>(paths.map((path) => [path, undefined]));
    const missing: { path: string; key: string; others: FileProfile[]; targets?: string[] }[] = [];
    await session.map(paths, (path) => {
      // Other work has other words, which mostly pick the same uses.
      const targets = words && this.#edits.targetsSpelling(words, change, path, session);
      const key = sha256(JSON.stringify([path, change.before.blob(path), change.after.blob(path), targets]));
      const others = this.#known.get(key) ?? (words ? [] : this.#load(key));
      const profile = others.find((each) => each.answers === answersOf(change.after, each.dependencies, session));
      profiles.set(path, profile);
      if (!profile) missing.push({ path, key, others, targets });
    });

    const read = await session.map(missing, ({ path, targets }) => {
      const edit = this.#edits.of(change, path, session);
      // Each file has a tree of its own, which notes what that file's uses ask.
      const tree = new Tree(change.after, session);
      return { path, tree, delta: edit.delta, cause: edit.cause, uses: usesOf(edit, targets) };
    });
    const sites = await session.map(
      read.flatMap(({ path, tree, uses }) => uses.map((use) => ({ path, tree, use }))),
      ({ path, tree, use }): UseSite[] => {
        const { status, names } = statusOf(tree, tree.source(path) as SourceFile, use);
        return status.is === "sound" || status.is === "unimplemented"
          ? [{ path, key: use.key, status, names: [...names] }]
          : [];
      },
    );
    const sitesOf = groupBy(sites.flat(), ({ path }) => path);
    const made = await session.map(read, ({ path, tree: { dependencies }, delta, cause }) => ({
      delta,
      cause,
      sites: Sites.of(sitesOf.get(path) ?? []),
      dependencies: shared(dependencies),
      answers: answersOf(change.after, dependencies, session),
    }));
    for (const [{ path, key, others }, profile] of zip(missing, made)) {
      const versions = [profile, ...others].slice(0, VERSIONS_KEPT);
      profiles.set(path, profile);
      this.#known.set(key, versions);
      // A parse may have given up only because the machine was busy.
      if (!words && !session.hasMetUnparsable) this.sources.kept?.set(key, JSON.stringify(versions.map(toStored)));
    }
    return profiles as Map<string, FileProfile>;
  }

  #load(key: string): FileProfile[] {
    const text = this.sources.kept?.get(key);
    const profiles = text ? (JSON.parse(text) as ReturnType<typeof toStored>[]).map(fromStored) : [];
    if (text) this.#known.set(key, profiles);
    return profiles;
  }
}

/** Files ask mostly the same, by long paths, so all profiles hold one copy of each key. */
const keys = new LRUCache<string, string>({ max: 50_000, memoMethod: (key) => key });
const shared = (dependencies: Iterable<string>) => new Set(Array.from(dependencies, (key) => keys.memo(key)));

function toStored({ delta, sites, dependencies, ...rest }: FileProfile) {
  const { names, added, disturbed } = delta;
  return {
    ...rest,
    sites: sites.toJSON(),
    dependencies: [...dependencies],
    delta: { ...delta, names: [...names], added: [...added], disturbed: [...disturbed] },
  };
}

function fromStored({ delta, sites, dependencies, ...rest }: ReturnType<typeof toStored>): FileProfile {
  const [names, added, disturbed] = [new Set(delta.names), new Set(delta.added), new Set(delta.disturbed)];
  return {
    ...rest,
    sites: new Sites(...sites),
    dependencies: shared(dependencies),
    delta: { ...delta, names, added, disturbed },
  };
}
