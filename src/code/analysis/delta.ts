import { append, groupBy } from "../../base/collections.js";
import type { Definition, Facts, Scope, Use } from "../facts.js";
import { isDistinctive, rootOf, spell } from "../facts-builder.js";
import { definitionsIn, nameKey } from "./values.js";

/** What a change did to one source file. Names are `nameKey`s. */
export interface Delta {
  /** Names that were added, removed or redefined. */
  names: Set<string>;
  /** Those that gained a definition or had one changed. */
  added: Set<string>;
  /** Those that lost a definition or had one changed. */
  disturbed: Set<string>;
  /** Something changed that any name may depend on, such as a wildcard import. */
  whole: boolean;
  /** The imports that must be used, and have lost a use. */
  lessUsed: string[];
  /** The names of the file's types. */
  types: string[];
  /** The keys that it may have added to a literal. */
  keysSet: string[];
  /** The distinctive names of the methods that it removed or redefined, and of those that it has begun to call. */
  methodsChanged: string[];
  methodsCalled: string[];
  /** The uses that are new, or whose first name was redefined. */
  uses: Use[];
}

const NOTHING: Facts = { scopes: [], exports: 0, uses: [], extensions: [], damaged: false, notes: {} };

export function deltaOf(before: Facts | undefined, after: Facts | undefined): Delta {
  const [old, now] = [before ?? NOTHING, after ?? NOTHING];
  const [was, is] = [digestsOf(old), digestsOf(now)];
  const types = [...new Set(now.scopes.flatMap(({ type }) => type?.name || []))];
  const delta: Delta = {
    names: new Set(),
    added: new Set(),
    disturbed: new Set(),
    whole: false,
    types,
    lessUsed: lessUsed(old, now),
    keysSet: before ? keysSet(old, now) : [],
    methodsChanged: [],
    methodsCalled: [],
    uses: [],
  };
  for (const key of new Set([...was.keys(), ...is.keys()])) {
    const [lost, gained] = [without(was.get(key), is.get(key)), without(is.get(key), was.get(key))];
    if (lost.length + gained.length > 0) delta.names.add(key);
    if (lost.length > 0) delta.disturbed.add(key);
    if (gained.length > 0) delta.added.add(key);
  }
  delta.whole = !before || !after || outlineOf(old) !== outlineOf(now);
  delta.uses = usesToFollow(old, now, delta.disturbed);
  const methods = old.scopes.flatMap(({ type, definitions }) =>
    type ? definitions.filter((each) => each.signature) : [],
  );
  delta.methodsChanged = distinctive(methods.flatMap(({ name }) => (delta.disturbed.has(name) ? name : [])));
  delta.methodsCalled = distinctive(
    delta.uses.flatMap(({ target, call }) => (call && target.is === "member" ? target.name : [])),
  );
  return delta;
}

function usesToFollow(old: Facts, now: Facts, disturbed: Set<string>): Use[] {
  const known = groupBy(old.uses, shapeOf);
  return [...groupBy(now.uses, shapeOf)].flatMap(([shape, uses]) =>
    uses.length > (known.get(shape)?.length ?? 0) ? uses : uses.filter((use) => isRebound(now, use, disturbed)),
  );
}

function shapeOf({ key, call }: Use): string {
  return call ? `${key} ${call.positional} ${call.keywords ?? ""} ${call.results}` : key;
}

const distinctive = (names: string[]) => [...new Set(names)].filter(isDistinctive);

function keysSet(old: Facts, now: Facts): string[] {
  const digests = new Map(old.literalKeys);
  return (now.literalKeys ?? []).flatMap(([key, digest]) => (digests.get(key) === digest ? [] : key));
}

/** The uses of each import that must have one. */
export function mustBeUsed(facts: Facts): Map<string, Use[]> {
  const { scopes } = facts;
  const imports = scopes.flatMap(({ definitions }) => definitions.filter((definition) => definition.mustBeUsed));
  const byName = new Map(imports.map(({ name }): [string, Use[]] => [name, []]));
  for (const use of imports.length > 0 ? facts.uses : []) {
    const root = rootOf(use);
    if (root.is !== "name" || !byName.has(root.name)) continue;
    let scope = scopes[root.scope];
    while (scope && definitionsIn(scope, root).length === 0) scope = scopes[scope.parent ?? -1];
    if (scope && definitionsIn(scope, root)[0]?.mustBeUsed) byName.get(root.name)?.push(use);
  }
  return byName;
}

function lessUsed(old: Facts, now: Facts): string[] {
  const after = mustBeUsed(now);
  const keysOf = (uses: Use[] = []) => uses.map(({ key }) => key);
  return [...mustBeUsed(old)]
    .filter(([name, uses]) => without(keysOf(uses), keysOf(after.get(name))).length > 0)
    .map(([name]) => name);
}

function isRebound({ scopes }: Facts, use: Use, disturbed: Set<string>): boolean {
  if (disturbed.size === 0) return false;
  const root = rootOf(use);
  // A type whose bases changed reaches other members through `this`.
  if (root.is === "scope") return disturbed.has(scopes[root.scope]?.type?.name ?? "");
  if (root.is !== "name") return false;
  for (let scope = scopes[root.scope]; scope; scope = scopes[scope.parent ?? -1]) {
    if (disturbed.has(nameKey(scope, root.name))) return true;
  }
  return false;
}

/** For each name, one text for each definition that says all that a use can see of it. */
function digestsOf({ scopes }: Facts): Map<string, string[]> {
  const digests = new Map<string, string[]>();
  const add = (key: string, digest: string) => append(digests, key, digest);
  for (const scope of scopes) {
    for (const definition of scope.definitions) add(nameKey(scope, definition.name), digestOf(scope, definition));
    if (scope.type) add(scope.type.name, typeDigestOf(scope));
  }
  return digests;
}

function digestOf({ label }: Scope, { value, returns, line: _line, ...rest }: Definition): string {
  // A replacer makes JSON.stringify several times slower, and only a parameter's value holds scope numbers.
  const scoped = rest.signature?.parameters.some((parameter) => parameter.value);
  return `${label} ${spell(value)} ${spell(returns)} ${JSON.stringify(rest, scoped ? withoutScopes : undefined)}`;
}

function withoutScopes(key: string, value: unknown): unknown {
  return key === "scope" ? undefined : value;
}

function typeDigestOf({ label, type, definitions, open }: Scope): string {
  const required = definitions
    .filter((definition) => definition.required)
    .map(({ name, signature }) => [name, signature?.parameters.length, signature?.results]);
  return JSON.stringify([label, type?.bases.map(spell), required, open]);
}

function outlineOf({ scopes, damaged, notes }: Facts): string {
  const wide = scopes.filter(({ wildcards, open, type }) => wildcards?.length || (open && !type));
  return JSON.stringify([damaged, notes, wide.map(({ wildcards, open }) => [wildcards?.map(spell), open])]);
}

function without(all: string[] = [], others: string[] = []): string[] {
  const left = groupBy(others, (digest) => digest);
  return all.filter((digest) => left.get(digest)?.pop() === undefined);
}
