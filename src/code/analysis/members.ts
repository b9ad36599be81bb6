import { extended } from "../../base/collections.js";
import type { Expr, Scope } from "../facts.js";
import type { Language, Module } from "../language.js";
import { mayBeBarrel } from "../languages/registry.js";
import { mapAll } from "./session.js";
import type { SourceFile, Tree } from "./tree.js";
import {
  ABSENT,
  definitionsIn,
  type FileScope,
  type FoundDefinition,
  firstOf,
  isHit,
  type Lookup,
  nameKey,
  PERHAPS_ABSENT,
  UNKNOWN,
  type Value,
  type WantedName,
} from "./values.js";

/** One search. A scope is visited once, which ends cycles of wildcards and of bases. */
interface Search extends WantedName {
  seen: Set<Scope>;
  /** Passes over the files that cannot have the name themselves and do not look like barrels. */
  quick?: boolean;
  concrete?: boolean;
}

/** What a search needs of the resolver that runs it. */
interface Evaluator {
  tree: Tree;
  origin: SourceFile;
  names: Set<string>;
  evaluate(file: SourceFile, expr: Expr): Value;
}

/** Finds names in scopes, modules and types. */
export class MemberFinder {
  constructor(private readonly resolver: Evaluator) {}

  /** Outwards from a scope. */
  byName(file: SourceFile, start: number, wanted: WantedName): Lookup {
    const misses: Lookup[] = [];
    const global = file.language.isGlobal(wanted.name);
    for (let scope = file.facts.scopes[start]; scope; scope = file.facts.scopes[scope.parent ?? -1]) {
      const search = { seen: new Set<Scope>(), ...wanted };
      const place = { file, scope };
      // Searching every wildcard for each `print` would read half the repository.
      const lookup = global
        ? this.#own(place, search)
        : scope.type
          ? this.#inType([place], search)
          : this.#inScope(place, search);
      if (isHit(lookup)) return lookup;
      misses.push(lookup);
    }
    return global ? UNKNOWN : firstOf(misses);
  }

  of(owner: Value, wanted: WantedName): Lookup {
    return this.#of(owner, { seen: new Set(), ...wanted });
  }

  /** Like `of`, but a member that is only required of implementers does not count. */
  implementation(parts: FileScope[], wanted: WantedName): Lookup {
    return this.#inType(parts, { seen: new Set(), concrete: true, ...wanted });
  }

  /** A type's own scopes, and those of all its bases. */
  lineage(parts: FileScope[], seen = new Set<Scope>()): FileScope[] {
    const fresh = parts.filter(({ scope }) => !seen.has(scope));
    for (const { scope } of fresh) {
      seen.add(scope);
      this.resolver.names.add(scope.type?.name ?? "");
    }
    const bases = this.#basesOf(fresh).flatMap((base) => ("parts" in base ? this.lineage(base.parts, seen) : []));
    return [...fresh, ...bases];
  }

  #of(owner: Value, search: Search): Lookup {
    if (owner.is === "module") return this.#inModule(owner.module, search);
    if (owner.is !== "type" && owner.is !== "instance") return UNKNOWN;
    const lookup = owner.inheritedOnly ? this.#inherited(owner.parts, search) : this.#inType(owner.parts, search);
    return lookup.is === "found"
      ? extended(lookup, { throughType: owner.is === "type" && !owner.inheritedOnly })
      : lookup;
  }

  #own({ file, scope }: FileScope, wanted: Search): Lookup {
    this.resolver.names.add(nameKey(scope, wanted.name));
    const found = definitionsIn(scope, wanted)
      .filter(({ required }) => !(required && wanted.concrete))
      .map((definition): FoundDefinition => ({ file, scope, definition }));
    if (found.length > 0) return { is: "found", found };
    return file.facts.damaged ? UNKNOWN : scope.open ? PERHAPS_ABSENT : ABSENT;
  }

  #inScope(place: FileScope, search: Search): Lookup {
    const { file, scope } = place;
    if (search.seen.has(scope)) return ABSENT;
    search.seen.add(scope);
    const own = this.#own(place, search);
    if (isHit(own)) return own;
    const siblings = scope.shared ? file.language.packageOf?.(this.resolver.tree, file.path) : undefined;
    const inPackage = siblings ? this.#inModule(siblings, search) : ABSENT;
    return isHit(inPackage) ? inPackage : firstOf([own, inPackage, this.#inWildcards(place, search)]);
  }

  #inWildcards({ file, scope }: FileScope, search: Search): Lookup {
    if (!scope.wildcards?.length) return ABSENT;
    const sources = mapAll(scope.wildcards, (expr) => this.resolver.evaluate(file, expr));
    const through = (pass: Search) =>
      firstOf(
        mapAll(sources, (source) =>
          source.is === "outside" ? this.#outside(file.language, source.name, search) : this.#of(source, pass),
        ),
      );
    const quick = through(search.quick ? search : extended(search, { seen: new Set(search.seen), quick: true }));
    return isHit(quick) || search.quick ? quick : through(search);
  }

  #inModule(module: Module, search: Search): Lookup {
    const { tree, names } = this.resolver;
    names.add(search.name);
    let paths = module.filesFor(search.name);
    if (search.quick) {
      const holding = tree.mentioning(paths, [search.name]);
      paths = paths.filter((path) => holding.includes(path) || mayBeBarrel(path));
    }
    const files = mapAll(paths, (path) => tree.source(path));
    const lookups = mapAll(files, (file): Lookup => {
      if (!file) return UNKNOWN;
      const scope = file.facts.scopes[file.facts.exports] as Scope;
      // The module has already listed the files that share the scope.
      return scope.shared ? this.#own({ file, scope }, search) : this.#inScope({ file, scope }, search);
    });
    const found = lookups.flatMap((lookup) => (lookup.is === "found" ? lookup.found : []));
    const child = module.child?.(search.name);
    const language = files[0]?.language ?? this.resolver.origin.language;
    // A package's `from . import tools` names the child; it does not shadow it, and does not keep it alive.
    const shadowing = found.filter((entry) => !this.#importsItself(module, entry));
    if (shadowing.length > 0) return { is: "found", found: shadowing };
    if (child) return { is: "value", value: { is: "module", module: child, language } };
    return firstOf([...lookups.filter(({ is }) => is !== "found"), module.open ? PERHAPS_ABSENT : ABSENT]);
  }

  #importsItself(module: Module, { file, definition: { name, value } }: FoundDefinition): boolean {
    if (!module.child || value?.is !== "member" || value.name !== name || value.of.is !== "module") return false;
    const source = this.resolver.evaluate(file, value.of);
    return source.is === "module" && source.module.filesFor(name).includes(file.path);
  }

  #inType(parts: FileScope[], search: Search): Lookup {
    for (const { scope } of parts) this.resolver.names.add(scope.type?.name ?? "");
    const fresh = parts.filter(({ scope }) => !search.seen.has(scope));
    const direct = merged(mapAll(fresh, (part) => this.#inScope(part, search)));
    if (direct.is === "found" && parts[0]?.file.language.inheritsOverloads)
      return this.#withOverloads(direct, fresh, search);
    if (isHit(direct)) return direct;
    const extensions = fresh.flatMap((part) => this.#extensionsOf(part, search.name));
    const extended = merged(extensions.map((part) => this.#own(part, search)));
    return isHit(extended) ? extended : firstOf([direct, extended, this.#inherited([...fresh, ...extensions], search)]);
  }

  #withOverloads(own: Lookup & { is: "found" }, parts: FileScope[], search: Search): Lookup {
    const { file, definition } = own.found[0] as FoundDefinition;
    if (!definition.signature || search.name === file.language.constructorName) return own;
    const inherited = this.#inherited(parts, search);
    if (inherited.is === "found") return { ...inherited, found: [...own.found, ...inherited.found] };
    const complete = inherited.is === "absent" && inherited.sure && !parts.some(({ scope }) => scope.open);
    return extended(own, { partial: !complete });
  }

  #inherited(parts: FileScope[], search: Search): Lookup {
    const language = parts[0]?.file.language;
    const lookups = mapAll(this.#basesOf(parts), (base): Lookup => {
      if ("parts" in base) return this.#inType(base.parts, search);
      return base.is === "outside" && language ? this.#outside(language, base.name, search) : PERHAPS_ABSENT;
    });
    // A base that cannot be seen into comes first, and may override what a later one has.
    const hit = lookups.findIndex(isHit);
    if (language?.inheritsOverloads && hit >= 0) {
      const found = lookups.flatMap((lookup) => (lookup.is === "found" ? lookup.found : []));
      const partial = lookups.some((lookup) =>
        lookup.is === "found" ? lookup.partial : lookup.is !== "absent" || !lookup.sure,
      );
      return { is: "found", found, partial };
    }
    const constructs = search.name === language?.constructorName;
    const obscures = (lookup: Lookup) =>
      lookup.is === "unknown" || (constructs && lookup.is === "absent" && !lookup.sure);
    if (lookups.slice(0, Math.max(hit, 0)).some(obscures)) return UNKNOWN;
    // In a diamond, a later base's override goes before the common ancestor's own.
    const found = lookups.flatMap((lookup) =>
      lookup.is === "found" && lookup.found[0] ? [{ lookup, place: lookup.found[0] }] : [],
    );
    const overridden = ({ scope }: FileScope) =>
      found.some(({ place }) => place.scope !== scope && this.lineage([place]).some((above) => above.scope === scope));
    return found.find(({ place }) => !overridden(place))?.lookup ?? firstOf(lookups);
  }

  #outside(language: Language, type: string, { name }: WantedName): Lookup {
    const has = language.outsideHas?.(type, name);
    return has === undefined ? PERHAPS_ABSENT : has ? UNKNOWN : ABSENT;
  }

  #basesOf(parts: FileScope[]): Value[] {
    const bases = parts.flatMap(({ file, scope }) => (scope.type?.bases ?? []).map((base) => ({ file, base })));
    return mapAll(bases, ({ file, base }) => this.resolver.evaluate(file, base));
  }

  #extensionsOf({ file, scope }: FileScope, member: string): FileScope[] {
    const { tree } = this.resolver;
    const name = scope.type?.name;
    const paths = name === undefined ? [] : (file.language.extenders?.(tree, file.path, name, member) ?? []);
    const candidates = mapAll(paths, (path) => tree.source(path)).flatMap((source) =>
      source
        ? source.facts.extensions
            .filter((extension) => extension.name === name)
            .map((extension) => ({ source, extension }))
        : [],
    );
    return mapAll(candidates, ({ source, extension }) => {
      const target = this.resolver.evaluate(source, extension.of);
      const fits = "parts" in target && target.parts.some((part) => part.scope === scope);
      return fits ? [{ file: source, scope: source.facts.scopes[extension.scope] as Scope }] : [];
    }).flat();
  }
}

/** Every definition that the parts of one type have. */
function merged(lookups: Lookup[]): Lookup {
  const found = lookups.flatMap((lookup) => (lookup.is === "found" ? lookup.found : []));
  return found.length > 0 ? { is: "found", found } : firstOf(lookups);
}
