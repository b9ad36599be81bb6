import { LRUCache } from "lru-cache";
import { LIMITS } from "../../model/limits.js";
import {
  type Break,
  CHANGES_KEPT,
  type Concern,
  cacheKeyOf,
  type Detector,
  type RuleReport,
  type Stakes,
  type TreeChange,
} from "../analysis/change.js";
import { Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { Tree } from "../analysis/tree.js";
import { addedCalls, callsIn, type HttpCall } from "./calls.js";
import { catalogueOf, documentAt, hinted, mayHoldApi } from "./catalogue.js";
import { HOLE } from "./facts.js";
import { isCode, isTest } from "./hints.js";
import { identityOf, matches, type Operation } from "./operation.js";
import { operationsOfCode } from "./routes.js";
import { type BrokenCall, judge } from "./verdict.js";

/** What is known of one change. Each part is read when it is first needed. */
interface ApiProfile {
  paths: string[];
  calls?: Promise<HttpCall[]>;
  /** The files in which it may have taken something from an operation. */
  altered?: Promise<string[]>;
  /** The operations that are no longer as they were. */
  lost?: Promise<Operation[]>;
}

/**
 * The rule `api_contract`: one side breaks an HTTP operation that the other side has begun to call.
 * A renamed path parameter is no break, and a route that only a document still lists is medium. A route registered
 * twice on one router is a medium `duplicate_definition`: high for Fastify, and for two Flask views of one name.
 * Handlers that call `next` or are named like middleware, and routes under a condition or for a host or a version, do
 * not count.
 */
export class ApiDetector implements Detector {
  readonly #profiles = new LRUCache<string, ApiProfile>({
    max: CHANGES_KEPT,
    maxSize: 200_000,
    sizeCalculation: ({ paths }) => 20 + paths.length,
  });

  constructor(private readonly sources: Sources) {}

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const [calls, altered] = await Promise.all([this.#calls(change), this.#altered(change)]);
    // A test's own routes serve only its own file.
    const offers = altered.map((path) => (isTest(path) ? `@${path}` : "@"));
    return { offers, needs: calls.flatMap(({ path }) => ["@", `@${path}`]), gaps: [] };
  }

  async concernOf(change: TreeChange): Promise<Concern> {
    const [calls, altered] = await Promise.all([this.#calls(change), this.#altered(change)]);
    if (calls.length + altered.length === 0) return () => false;
    const own = new Set(change.paths);
    const servesOthers = !altered.every(isTest);
    return (path) => own.has(path) || (mayHoldApi(path) && (servesOthers || (calls.length > 0 && !isTest(path))));
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const breaks: Break[] = [];
    if (this.#profile(first).paths.length === 0 || this.#profile(second).paths.length === 0)
      return { breaks, gaps: [] };
    for (const [caller, server] of [
      [second, first],
      [first, second],
    ] as const) {
      const calls = await this.#atRisk(caller, server);
      if (calls.length > 0) breaks.push(...(await this.#judge(calls, caller, server, merged())));
    }
    return { breaks, gaps: [] };
  }

  async #atRisk(caller: TreeChange, server: TreeChange): Promise<HttpCall[]> {
    const isCallerSmaller = this.#profile(caller).paths.length <= this.#profile(server).paths.length;
    if ((await (isCallerSmaller ? this.#calls(caller) : this.#altered(server))).length === 0) return [];
    const [calls, altered] = await Promise.all([this.#calls(caller), this.#altered(server)]);
    if (calls.length === 0 || altered.length === 0) return [];
    const lost = altered.every(isTest) ? [] : await this.#lost(server);
    // A route that the caller added can be broken too, by a new prefix or a stricter model.
    const addsRoutes =
      lost.length > 0 &&
      (
        await hinted(
          this.sources,
          caller.after,
          this.#profile(caller).paths.filter((path) => !isTest(path)),
          ["serves"],
        )
      ).length > 0;
    return calls.filter(
      ({ path, target }) => addsRoutes || altered.includes(path) || lost.some((each) => matches(each, target)),
    );
  }

  async #judge(calls: HttpCall[], caller: TreeChange, server: TreeChange, snapshot: Snapshot): Promise<Break[]> {
    const session = new Session(this.sources);
    const [own, other, old, merged] = [caller.after, server.after, server.before, snapshot].map(
      (each) => new Tree(each, session),
    ) as [Tree, Tree, Tree, Tree];
    const altered = await this.#altered(server);
    // The operation may be in the part of the merge that cannot be read.
    if ((await session.map(altered, (path) => isUnreadable(merged, path))).includes(true)) return [];
    const catalogues = new Map<Tree, Operation[]>();
    for (const tree of [own, merged]) catalogues.set(tree, await catalogueOf(this.sources, tree.snapshot));
    const servingFile = (tree: Tree, path: string) => {
      const hasApp = isTest(path) && own.source(path)?.facts.http?.routes.length;
      if (!hasApp) return catalogues.get(tree) ?? [];
      const local = tree.remember(`api ${path}`, () => operationsOfCode(tree, [path]));
      return tree === own ? local : [...local, ...(catalogues.get(tree) ?? [])];
    };
    const found = await session.map(calls, (call) => {
      const twin = callsIn(own, call.path, (key) => key === call.key).findIndex(({ line }) => line === call.line);
      const after = callsIn(merged, call.path, (key) => key === call.key)[twin];
      const verdict =
        after && judge(servingFile(own, call.path), call.target, servingFile(merged, call.path), after.target);
      if (!verdict) return [];
      const { file, line } = verdict.now ?? verdict.was;
      const text = (verdict.now ? merged : own).line(file, line);
      const isQuotable = verdict.now && text === other.line(file, line);
      const had = old.has(file) ? file : (altered[0] ?? file);
      return breakOf(verdict, call, [
        { side: caller, path: call.path, line: call.line, text: own.line(call.path, call.line) },
        isQuotable
          ? { side: server, path: file, line, text }
          : { side: server, path: had, line: 0, text: `changed: ${text.trim()}` },
      ]);
    });
    return found.flat();
  }

  #profile(change: TreeChange): ApiProfile {
    let profile = this.#profiles.get(cacheKeyOf(change));
    if (!profile) {
      profile = { paths: change.paths.filter(mayHoldApi).slice(0, LIMITS.analysedFiles) };
      this.#profiles.set(cacheKeyOf(change), profile);
    }
    return profile;
  }

  /** A failure is not kept, so that the next comparison tries again. */
  #kept<T>(change: TreeChange, work: Promise<T>): Promise<T> {
    work.catch(() => this.#profiles.delete(cacheKeyOf(change)));
    return work;
  }

  #calls(change: TreeChange): Promise<HttpCall[]> {
    const profile = this.#profile(change);
    profile.calls ??= this.#kept(change, addedCalls(this.sources, change, profile.paths));
    return profile.calls;
  }

  #altered(change: TreeChange): Promise<string[]> {
    const profile = this.#profile(change);
    profile.altered ??= this.#kept(change, alteredFiles(this.sources, change, profile.paths));
    return profile.altered;
  }

  #lost(change: TreeChange): Promise<Operation[]> {
    const profile = this.#profile(change);
    profile.lost ??= this.#kept(change, lostOperations(this.sources, change));
    return profile.lost;
  }
}

function isUnreadable(tree: Tree, path: string): boolean {
  if (!tree.has(path)) return false;
  if (tree.snapshot.blob(path) === IN_CONFLICT || tree.text(path) === undefined) return true;
  return isCode(path)
    ? !tree.source(path) || (!!tree.source(path)?.facts.damaged && !tree.source(path)?.facts.http)
    : !documentAt(tree, path);
}

async function alteredFiles(sources: Sources, { before, after }: TreeChange, paths: string[]): Promise<string[]> {
  const serving = await hinted(sources, before, paths, ["serves", "models", "document"]);
  const session = new Session(sources);
  const [old, current] = [new Tree(before, session), new Tree(after, session)];
  const partsOf = (tree: Tree, path: string) => {
    const { routes = [], mounts = [], things = [] } = tree.source(path)?.facts.http ?? {};
    return [
      ...routes.map((route) => ({ ...route, line: 0, exclusive: undefined })),
      ...mounts,
      ...things.filter(({ is }) => is !== "client"),
    ].map((part) => JSON.stringify(part));
  };
  const isAltered = (path: string) => {
    if (!isCode(path)) return true;
    const had = partsOf(old, path);
    const kept = new Set(had.length > 0 ? partsOf(current, path) : []);
    return had.some((part) => !kept.has(part));
  };
  return (await session.map(serving, (path) => (isAltered(path) ? [path] : []))).flat();
}

async function lostOperations(sources: Sources, { before, after }: TreeChange): Promise<Operation[]> {
  const had = await catalogueOf(sources, before);
  const kept = new Set((await catalogueOf(sources, after)).map(identityOf));
  return had.filter((operation) => !kept.has(identityOf(operation)));
}

function breakOf({ severity, was, lacks }: BrokenCall, call: HttpCall, quotes: Break["quotes"]): Break {
  const symbol = `${call.target.method} ${was.path.replaceAll(HOLE, "*")}`;
  const fault = lacks.length > 0 ? `now requires the ${lacks.join(" and the ")}` : "removed or moved it";
  return {
    rule: "api_contract",
    severity,
    symbol,
    quotes,
    describe: ({ here, there, line }) => `${here} calls \`${symbol}\` at ${call.path}:${line}, but ${there} ${fault}`,
    recommendation:
      lacks.length > 0
        ? `Send the ${lacks.join(" and the ")} in the new call, or make it optional.`
        : "Point the new call at the operation that replaces this one, or keep the old route.",
    advise: ({ here, there, line }) => [
      lacks.length > 0
        ? `Send the ${lacks.join(" and the ")} at ${call.path}:${line}`
        : `Merge ${there}, and call a route that it serves at ${call.path}:${line}`,
      `${lacks.length > 0 ? `Make the ${lacks.join(" and the ")} optional in` : "Keep serving"} \`${symbol}\`, since ${here} calls it at ${call.path}:${line}`,
    ],
  };
}
