import { Resolver } from "../analysis/resolver.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import type { FileScope, FoundDefinition, Lookup, Value } from "../analysis/values.js";
import type { Call, Expr, Signature, Use } from "../facts.js";
import { misfit } from "./fit.js";

export interface FileLine {
  path: string;
  /** From 1; 0 for a whole file. */
  line: number;
}

/** What a call reaches, and the call as that sees it: without a receiver that was passed as an argument. */
export interface Callee extends FileLine {
  name: string;
  signatures: Signature[];
  call: Call;
}

/** How one use fares in one tree. It holds no facts, so that keeping it keeps no file in memory. */
export type UseStatus =
  | { is: "unknown" }
  | { is: "sound"; definition?: FileLine & { private?: boolean }; callee?: Callee }
  | { is: "missing"; sure: boolean }
  | { is: "mismatch"; sure: boolean; callee: Callee; why: string }
  | {
      is: "unimplemented";
      contract: string;
      implementer: string;
      members: (FileLine & { name: string; sure: boolean })[];
    };

const UNKNOWN: UseStatus = { is: "unknown" };

/** Also gives the names on which the answer depends. */
export function statusOf(tree: Tree, file: SourceFile, use: Use): { status: UseStatus; names: Set<string> } {
  const resolver = new Resolver(tree, file);
  const status = use.implementer ? conformance(resolver, use.target, use.implementer) : reach(resolver, use);
  return { status, names: resolver.names };
}

/** What a use calls its target. */
export function symbolOf(target: Expr): string {
  return target.is === "module"
    ? target.spec
    : "name" in target
      ? target.name
      : "of" in target
        ? symbolOf(target.of)
        : "";
}

/** A call with as many arguments as the call inside it gives. It keeps `forwards` only where that cannot be told. */
function withForwarded(resolver: Resolver, call: Call): Call {
  if (!call.forwards) return call;
  const inner = resolver.evaluate(resolver.origin, call.forwards);
  const results = inner.is === "function" ? inner.overloads[0]?.definition.signature?.results : undefined;
  return results ? { ...call, positional: results, forwards: undefined } : call;
}

function reach(resolver: Resolver, { target, call: written }: Use): UseStatus {
  const { origin } = resolver;
  const lookup = resolver.lookUp(origin, target);
  if (lookup.is === "unknown") return UNKNOWN;
  const call = written && withForwarded(resolver, written);
  const constructs = call && target.is === "member" && target.name === origin.language.constructorName;
  if (lookup.is === "absent" && constructs)
    return lookup.sure && target.of.is === "super" ? withoutConstructor(origin, call) : UNKNOWN;
  if (lookup.is === "absent") return { is: "missing", sure: lookup.sure };
  const hidden = ({ file, definition }: FoundDefinition) =>
    definition.private && !origin.facts.notes.unchecked && file.path !== origin.path;
  if (lookup.is === "found" && lookup.found.every(hidden)) return { is: "missing", sure: true };

  const callee =
    call && calleeOf(resolver, resolver.valueOf(lookup, "space" in target ? target.space : undefined), call, target);
  const whys = callee ? callee.signatures.map((signature) => misfit(callee.call, signature)) : [];
  if (!callee || whys.includes(undefined)) return { is: "sound", definition: definitionOf(lookup), callee };
  const partial = lookup.is === "found" && lookup.partial;
  const sure = !partial && !origin.facts.damaged && !callee.signatures.some(({ unsure }) => unsure);
  const why = whys.length === 1 ? (whys[0] as string) : "has no overload that takes them";
  return { is: "mismatch", sure, callee, why };
}

/** A call of the inherited constructor, where no base has one. */
function withoutConstructor({ path, language }: SourceFile, call: Call): UseStatus {
  const callee = { name: language.constructorName, path, line: 0, signatures: [{ parameters: [] }], call };
  return misfit(call, { parameters: [] }) ? UNKNOWN : { is: "sound", callee };
}

function definitionOf(lookup: Lookup): (FileLine & { private?: boolean }) | undefined {
  if (lookup.is === "value") {
    const [path] = lookup.value.is === "module" ? lookup.value.module.filesFor("") : [];
    return path === undefined ? undefined : { path, line: 0 };
  }
  const [first] = lookup.is === "found" ? lookup.found : [];
  return first && { path: first.file.path, line: first.definition.line, private: first.definition.private };
}

function calleeOf(resolver: Resolver, value: Value, call: Call, target: Expr): Callee | undefined {
  if (value.is === "type") return constructorOf(resolver, value, call);
  const [first] = value.is === "function" ? value.overloads : [];
  if (value.is !== "function" || !first) return undefined;
  const signatures = value.overloads.flatMap(({ file, definition: { signature } }) =>
    signature ? [file.facts.damaged ? { ...signature, unsure: true } : signature] : [],
  );
  const passed = value.throughType && signatures.every(({ receiver }) => receiver) ? 1 : 0;
  const { name, line } = first.definition;
  const isConstructor = name === first.file.language.constructorName;
  return {
    name: isConstructor ? (first.scope.type?.name ?? name) : name === "default" ? symbolOf(target) : name,
    path: first.file.path,
    line,
    signatures,
    call: { ...call, positional: Math.max(0, call.positional - passed) },
  };
}

function constructorOf(resolver: Resolver, type: Value & { parts: FileScope[] }, call: Call): Callee | undefined {
  const [{ file, scope }] = type.parts as [FileScope];
  const name = file.language.constructorName;
  const lookup = resolver.members.of({ ...type, is: "instance" }, { name });
  if (lookup.is === "absent" && lookup.sure) {
    return { name: scope.type?.name ?? "", path: file.path, line: 0, signatures: [{ parameters: [] }], call };
  }
  const value = resolver.valueOf(lookup);
  return value.is === "function" ? calleeOf(resolver, value, call, { is: "scope", scope: 0 }) : undefined;
}

function conformance(resolver: Resolver, target: Expr, claimant: Expr): UseStatus {
  const { origin, members } = resolver;
  const [contract, implementer] = [target, claimant].map((expr) => resolver.evaluate(origin, expr)) as [Value, Value];
  if (!("parts" in contract) || !("parts" in implementer)) return UNKNOWN;
  // Several results are one value of no type.
  if (origin.language.structural && !implementer.parts[0]?.scope.type) return UNKNOWN;
  const required = members
    .lineage(contract.parts)
    .flatMap(({ file, scope }) =>
      scope.definitions.filter((definition) => definition.required).map((definition) => ({ file, scope, definition })),
    );
  const { structural, exactMembers, inheritsOverloads } = origin.language;
  const lacking = required.flatMap(({ file, scope, definition: { name, line, space, signature } }) => {
    const alike = ({ definition }: FoundDefinition) =>
      !exactMembers || !signature || !definition.signature || arityOf(definition.signature) === arityOf(signature);
    // A nearer declaration may have given the member a body, or made it optional.
    const nearest = members.of({ is: "instance", parts: contract.parts }, { name, space });
    if (nearest.is !== "found" || !nearest.found.filter(alike).every(({ definition }) => definition.required))
      return [];
    const lookup = structural
      ? members.of(implementer, { name, space })
      : members.implementation(implementer.parts, { name, space });
    // Overloads with one count of parameters each need a body of their own.
    const needed = inheritsOverloads ? nearest.found.filter((each) => each.scope === scope && alike(each)).length : 1;
    const unlike = lookup.is === "found" && lookup.found.filter(alike).length < Math.max(needed, 1);
    if (lookup.is !== "absent" && !unlike) return [];
    return [{ path: file.path, line, name, sure: lookup.is === "absent" ? lookup.sure : !lookup.partial }];
  });
  return {
    is: "unimplemented",
    contract: contract.parts[0]?.scope.type?.name || symbolOf(target),
    implementer: implementer.parts[0]?.scope.type?.name ?? "",
    members: lacking,
  };
}

function arityOf({ parameters, results }: Signature): string {
  return `${parameters.length} ${results}`;
}
