import { append } from "../../base/collections.js";
import { mapAll } from "../analysis/session.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import { HOLE, type HttpObject, type HttpObjectRef, type HttpRoute, type Mount } from "./facts.js";
import { link } from "./links.js";
import { joinPaths, type Operation } from "./operation.js";

interface Prefix {
  path: string;
  floating?: boolean;
}

const UNSEEN: Prefix = { path: "", floating: true };
const MAX_DEPTH = 8;
const MAX_PREFIXES = 32;

/** The operations that some source files serve, each under every prefix that its router is mounted at. */
export function operationsOfCode(tree: Tree, paths: string[]): Operation[] {
  const files = mapAll(paths, (path) => tree.source(path)).flatMap((file) => (file?.facts.http ? file : []));
  const mounts = new Map<HttpObject | undefined, (Mount & { parent?: HttpObject })[]>();
  mapAll(files, (file) => {
    for (const mount of file.facts.http?.mounts ?? []) {
      const [router, parent] = [mount.router, mount.on].map((ref) => link(tree, file, ref)?.thing);
      append(mounts, router, { ...mount, parent });
    }
  });

  const known = new Map<HttpObject, Prefix[]>();
  function prefixesOf(router: HttpObject | undefined, depth: number): Prefix[] {
    if (router?.is !== "router" || depth > MAX_DEPTH) return [UNSEEN];
    const below = (outer: Prefix, ...parts: string[]): Prefix => {
      const path = joinPaths(outer.path, ...parts);
      return path.includes(HOLE)
        ? { path: path.slice(path.lastIndexOf(HOLE) + 1), floating: true }
        : { ...outer, path };
    };
    const prefixes = known.get(router) ??
      mounts
        .get(router)
        ?.flatMap(({ parent, prefix, replaces }) =>
          prefixesOf(parent, depth + 1).map((outer) => below(outer, prefix, replaces ? "" : router.prefix)),
        ) ?? [below({ path: "", floating: !router.root }, router.prefix)];
    known.set(router, prefixes.slice(0, MAX_PREFIXES));
    return known.get(router) as Prefix[];
  }

  const operationsOf = (file: SourceFile, route: HttpRoute): Operation[] =>
    prefixesOf(link(tree, file, route.on)?.thing, 0).map(({ path, floating }) => {
      const full = joinPaths(path, route.path);
      // A parameter that a prefix names is part of the path.
      const query = route.needs.query?.filter((name) => !full.includes(`{${name}}`));
      const needs = { ...route.needs, query, body: route.needs.body ?? bodyOf(tree, file, route) };
      return { method: route.method, path: full, needs, file: file.path, line: route.line, floating };
    });
  return mapAll(files, (file) => (file.facts.http?.routes ?? []).flatMap((route) => operationsOf(file, route))).flat();
}

/** One model is the body itself, and several are its fields. */
function bodyOf(tree: Tree, file: SourceFile, { models }: HttpRoute): string[] {
  const [first, ...more] = models.filter(({ type }) => link(tree, file, type)?.thing.is === "model");
  if (!first || more.length > 0) return first ? [first, ...more].map(({ name }) => name) : [];
  const fields = new Map(fieldsOf(tree, file, first.type, 0));
  return fields.has("*") ? [] : [...fields].filter(([, required]) => required).map(([name]) => name);
}

/** Later entries override earlier ones. */
function fieldsOf(tree: Tree, from: SourceFile, type: HttpObjectRef, depth: number): (readonly [string, boolean])[] {
  const found = depth > MAX_DEPTH ? undefined : link(tree, from, type);
  if (found?.thing.is !== "model") return [];
  const { bases, required, optional } = found.thing;
  return [
    ...bases.toReversed().flatMap((base) => fieldsOf(tree, found.file, base, depth + 1)),
    ...required.map((name) => [name, true] as const),
    ...optional.map((name) => [name, false] as const),
  ];
}
