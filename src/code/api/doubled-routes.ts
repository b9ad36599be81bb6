import { LRUCache } from "lru-cache";
import { groupBy } from "../../base/collections.js";
import {
  type Break,
  CHANGES_KEPT,
  type Concern,
  cacheKeyOf,
  type Detector,
  mutualStakes,
  type Quote,
  type RuleReport,
  type Stakes,
  type TreeChange,
} from "../analysis/change.js";
import { isReadable, mapAll, Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { Tree } from "../analysis/tree.js";
import { hinted, mayHoldApi } from "./catalogue.js";
import { HOLE } from "./facts.js";
import { isCode } from "./hints.js";
import { link } from "./links.js";

/** A route that leaves no room for another like it. */
interface Registration {
  file: string;
  line: number;
  method: string;
  path: string;
  /** What it serves, and the file that makes its router. The same in every version of the files. */
  key: string;
  /** Equal, within one tree, for two that cannot both be reached. */
  seat: string;
  name?: string;
}

/** A path without the names of its parameters. */
const shapeOf = (path: string) =>
  path.replace(/<(\w+:)?\w+>|\{\w+(:[^}]*)?\}|(?<=\/):\w+/g, (_, type = "", rest = "") => `{${type}${rest}}`);

function registrationsIn(tree: Tree, file: string): Registration[] {
  const source = tree.source(file);
  if (!source?.facts.http || source.facts.damaged) return [];
  const { routes, mounts } = source.facts.http;
  return routes.flatMap(({ method, line, exclusive, ...route }) => {
    // In `router.route("/a").get(...)`, the path is that of a mount.
    const chain = route.path === "" ? mounts.filter(({ router }) => router === route.on) : [];
    const { on, prefix: path } = chain.length === 1 && chain[0] ? chain[0] : { on: route.on, prefix: route.path };
    if (!exclusive || on === undefined || method === "*" || path.includes(HOLE)) return [];
    const made = link(tree, source, on);
    const router = made ? made.file.facts.http?.things.indexOf(made.thing) : JSON.stringify(on);
    const key = `${method} ${shapeOf(path)} ${made?.file.path ?? file}`;
    const place = exclusive.within === 0 ? "" : `${file} ${exclusive.within}`;
    return { file, line, method, path, key, seat: `${key} ${router} ${place}`, name: exclusive.name };
  });
}

/** Whether a file of a large change may register one of another change's routes. */
function concernOf({ paths }: TreeChange, routes: Registration[]): Concern {
  const own = new Set(paths);
  const starts = [...new Set(routes.map(({ path }) => path.replace(/[:{<].*/, "")))];
  return (path, { after }, session) => {
    if (routes.length === 0 || !isCode(path)) return false;
    if (own.has(path)) return true;
    const blob = after.blob(path);
    const text = blob && blob !== IN_CONFLICT ? session.text(blob) : undefined;
    return isReadable(text) && starts.some((start) => text.includes(start));
  };
}

/** The rule `duplicate_definition` for routes: both sides register one method and path on one router. */
export class DoubledRouteDetector implements Detector {
  readonly #added = new LRUCache<string, Registration[], TreeChange>({
    max: CHANGES_KEPT,
    maxSize: 50_000,
    sizeCalculation: ({ length }) => 1 + length,
    ignoreFetchAbort: true,
    fetchMethod: (_id, _stale, { context }) => this.#addedIn(context, context.paths),
  });

  constructor(private readonly sources: Sources) {}

  async stakesOf(change: TreeChange): Promise<Stakes> {
    return mutualStakes((await this.#whole(change)).map(({ key }) => `route ${key}`));
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    return concernOf(change, await this.#whole(change));
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const isFirstSmaller =
      first.isLarge === second.isLarge ? first.paths.length <= second.paths.length : !first.isLarge;
    const [small, large] = isFirstSmaller ? [first, second] : [second, first];
    const ours = await this.#whole(small);
    if (ours.length === 0) return { breaks: [], gaps: [] };
    const session = new Session(this.sources);
    const concerns = concernOf(small, ours);
    const inFocus = () => session.map(large.paths, (path) => (concerns(path, large, session) ? [path] : []));
    const theirs = await (large.isLarge ? this.#addedIn(large, (await inFocus()).flat()) : this.#whole(large));
    const shared = [...groupBy([...ours, ...theirs], ({ key }) => key).values()].filter(
      (routes) => routes.some((route) => ours.includes(route)) && routes.some((route) => theirs.includes(route)),
    );
    if (shared.length === 0) return { breaks: [], gaps: [] };
    const trees = [first.after, second.after, merged()].map((snapshot) => new Tree(snapshot, session));
    const breaks = await session.map(shared, (routes) => breaksOf([first, second], trees, routes));
    return { breaks: breaks.flat(), gaps: [] };
  }

  #whole(change: TreeChange): Promise<Registration[]> {
    return this.#added.forceFetch(cacheKeyOf(change), { context: change });
  }

  async #addedIn({ before, after }: TreeChange, paths: string[]): Promise<Registration[]> {
    const candidates = paths.filter((path) => isCode(path) && mayHoldApi(path));
    const session = new Session(this.sources);
    const trees = [before, after].map((snapshot) => new Tree(snapshot, session));
    const added = await session.map(await hinted(this.sources, after, candidates, ["serves", "calls"]), (path) => {
      const [old = [], now = []] = mapAll(trees, (tree) => registrationsIn(tree, path));
      const had = groupBy(old, ({ key }) => key);
      return [...groupBy(now, ({ key }) => key)].flatMap(([key, all]) => all.slice(had.get(key)?.length ?? 0));
    });
    return added.flat();
  }
}

/** `trees` are those of the two sides, and then the merge. The `routes` have one key. */
function breaksOf(sides: TreeChange[], trees: Tree[], routes: Registration[]): Break[] {
  const files = [...new Set(routes.map(({ file }) => file))];
  const found = mapAll(trees, (tree) =>
    files.flatMap((file) => registrationsIn(tree, file)).filter(({ key }) => key === routes[0]?.key),
  );
  const repeatsIn = (all: Registration[] = []) => all.length - new Set(all.map(({ seat }) => seat)).size;
  if (repeatsIn(found[2]) <= repeatsIn(found[0]) + repeatsIn(found[1])) return [];
  const [one, two] =
    [...groupBy(found[2] ?? [], ({ seat }) => seat).values()].findLast(({ length }) => length > 1) ?? [];
  const quotes = sides.flatMap((side, index): Quote[] => {
    const { file, line } = found[index]?.at(-1) ?? {};
    return file && line ? [{ side, path: file, line, text: trees[index]?.line(file, line) ?? "" }] : [];
  });
  if (!one || !two || !quotes[0] || !quotes[1]) return [];
  const symbol = `${one.method} ${one.path}`;
  const refused = one.name !== undefined && one.name === two.name;
  const adviceAgainst = (rival: string) => `Give your \`${symbol}\` another path, or drop it and use that of ${rival}`;
  const fate = refused ? "which the framework refuses" : "so one handler is never reached";
  return [
    {
      rule: "duplicate_definition",
      severity: refused ? "high" : "medium",
      symbol,
      quotes: [quotes[0], quotes[1]],
      describe: ({ here, there }) => `${here} and ${there} both register \`${symbol}\` on one router, ${fate}`,
      recommendation: `Keep one handler for \`${symbol}\`, or give the two different paths`,
      advise: ({ here, there }) => [adviceAgainst(there), adviceAgainst(here)],
    },
  ];
}
