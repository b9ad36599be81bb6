import { groupBy, perOwner } from "../../base/collections.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import type { Expr, Scope } from "../facts.js";
import type { Module } from "../language.js";
import type { HttpObject, HttpObjectRef } from "./facts.js";

export interface LinkedHttpObject {
  file: SourceFile;
  thing: HttpObject;
}

type Reached = LinkedHttpObject | { module: Module } | undefined;

/** Ends cycles of imports. */
const MAX_STEPS = 200;

const definitionsByName = perOwner((scopes: Scope[]) =>
  groupBy(
    scopes.flatMap(({ definitions }) => definitions),
    ({ name }) => name,
  ),
);

/** The router, client or model that a file refers to, through imports and re-exports. */
export function link(tree: Tree, origin: SourceFile, wanted: HttpObjectRef | undefined): LinkedHttpObject | undefined {
  let steps = 0;

  function ofModule({ language, path }: SourceFile, spec: string): Reached {
    const module = language.findModule(tree, path, spec);
    return typeof module === "string" ? undefined : { module };
  }

  function ofName(file: SourceFile, name: string, scope?: number): Reached {
    if (++steps > MAX_STEPS) return undefined;
    const own = file.facts.http?.names.findLast(([each]) => each === name)?.[1];
    if (own !== undefined) return ofRef(file, own);
    const { scopes } = file.facts;
    const values =
      scope === undefined
        ? definitionsByName(scopes).get(name)
        : scopes[scope]?.definitions.filter((each) => each.name === name);
    return values?.map(({ value }) => ofExpr(file, value)).find(Boolean);
  }

  function ofMember(owner: Reached, name: string): Reached {
    if (!owner || !("module" in owner)) return undefined;
    const files = owner.module.filesFor(name).flatMap((path) => tree.source(path) ?? []);
    const child = owner.module.child?.(name);
    const exported = (file: SourceFile) => ofName(file, name, file.facts.exports);
    return files.map(exported).find(Boolean) ?? (child && { module: child });
  }

  function ofExpr(file: SourceFile, expr: Expr | undefined): Reached {
    if (expr?.is === "module") return ofModule(file, expr.spec);
    if (expr?.is === "member") return ofMember(ofExpr(file, expr.of), expr.name);
    return expr?.is === "name" ? ofName(file, expr.name, 0) : undefined;
  }

  function ofRef(file: SourceFile, ref: HttpObjectRef): Reached {
    if (typeof ref === "number") return { file, thing: file.facts.http?.things[ref] as HttpObject };
    const [first = "", ...rest] = ref.names;
    return ref.module === undefined ? rest.reduce(ofMember, ofName(file, first)) : ofModule(file, ref.module);
  }

  const reached = wanted === undefined ? undefined : ofRef(origin, wanted);
  const found = reached && "module" in reached ? ofMember(reached, "default") : reached;
  return found && "thing" in found ? found : undefined;
}
