import type { TreeChange } from "../analysis/change.js";
import { Session, type Sources } from "../analysis/session.js";
import type { Snapshot } from "../analysis/snapshot.js";
import { Tree } from "../analysis/tree.js";
import { hinted } from "./catalogue.js";
import { HOLE, type HttpKeys, type HttpRequestFact } from "./facts.js";
import { link } from "./links.js";
import { type RequestTarget, splitUrl, targetOf } from "./operation.js";

export interface HttpCall {
  path: string;
  key: string;
  line: number;
  target: RequestTarget;
}

/** The calls of a file, or those with a `wanted` key. */
export function callsIn(tree: Tree, path: string, wanted: (key: string) => boolean): HttpCall[] {
  const file = tree.source(path);
  const callOf = ({ client, method, url, sends, key, line }: HttpRequestFact): HttpCall => {
    const made = file && link(tree, file, client)?.thing;
    // A client that cannot be seen may add a base and headers. One that adds parameters is rare.
    const unseen =
      client === undefined ? { base: "", sends: { query: [], header: [] } } : { base: "", sends: { query: [] } };
    const { base, sends: always }: { base: string; sends: HttpKeys } = made?.is === "client" ? made : unseen;
    const both = (place: keyof HttpKeys) => always[place] && sends[place]?.concat(always[place]);
    const isWhole = base === "" || url.startsWith(HOLE) || splitUrl(url).host !== undefined;
    const sent = { body: sends.body, query: both("query"), header: both("header") };
    return {
      path,
      key,
      line,
      target: targetOf(method, isWhole ? url : `${base.replace(/\/$/, "")}/${url.replace(/^\//, "")}`, sent),
    };
  };
  return (file?.facts.http?.requests ?? []).filter(({ key }) => wanted(key)).map(callOf);
}

/** The calls that a change adds to the files at `paths`. */
export async function addedCalls(
  sources: Sources,
  { before, after }: TreeChange,
  paths: string[],
): Promise<HttpCall[]> {
  const calling = await hinted(sources, after, paths, ["calls"]);
  const session = new Session(sources);
  const [old, current] = [before, after].map((snapshot: Snapshot) => new Tree(snapshot, session)) as [Tree, Tree];
  const added = await session.map(calling, (path) => {
    const requests = current.source(path)?.facts.http?.requests ?? [];
    if (requests.length === 0) return [];
    const growth = new Map<string, number>();
    for (const { key } of requests) growth.set(key, (growth.get(key) ?? 0) + 1);
    for (const { key } of old.source(path)?.facts.http?.requests ?? []) growth.set(key, (growth.get(key) ?? 0) - 1);
    return callsIn(current, path, (key) => (growth.get(key) ?? 0) > 0);
  });
  return added.flat();
}
