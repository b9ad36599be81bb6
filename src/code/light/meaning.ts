import type { Signature } from "../facts.js";
import { misfit } from "../rules/fit.js";
import { joinNames, lastNameOf, type NameDefinition, type NameUse, qualifierOf } from "./facts.js";
import type { NamedFile } from "./profile.js";

export interface PlacedUse {
  file: NamedFile;
  use: NameUse;
}

export interface PlacedDefinition {
  file: NamedFile;
  definition: NameDefinition;
}

export const isTypeLike = ({ kind }: NameDefinition): boolean => kind === "type" || kind === "constructor";

function enclosing(container: string): string[] {
  return container ? [container, ...enclosing(qualifierOf(container))] : [""];
}

/** Whether a use can be of a definition with its name. Where that cannot be told, it can. */
export function mayMean(user: PlacedUse, { file, definition }: PlacedDefinition, globalWildcards: string[]): boolean {
  const { use } = user;
  const { language, wildcards, path } = user.file;
  if (definition.kind === "macro") return true;
  if (use.type && !isTypeLike(definition) && !language.macros) return false;
  if (definition.private && file.path !== path && !file.language.headers?.test(file.path))
    if (!definition.member || !enclosing(use.container).includes(definition.container)) return false;
  if (definition.member) return !language.explicitReceiver || !!use.member || !!use.qualifier || isTypeLike(definition);
  if (use.member) return language.macros === true && file.damaged;
  if (!language.namespaces) {
    // A macro may have opened a namespace that the parse did not see.
    if (!use.qualifier || (language.macros && file.damaged)) return true;
    return definition.container.split(".").includes(lastNameOf(use.qualifier));
  }
  if (use.absolute) return definition.container === (use.qualifier ?? "");
  const own = enclosing(use.container);
  const nearest = user.file.definitions.find(({ member, container }) => !member && own.includes(container));
  const around = language.namespaces === "nested" || !nearest ? own : [nearest.container, ""];
  const imported = [...wildcards, ...globalWildcards].flatMap((each) => around.map((at) => joinNames(at, each)));
  return [...around, ...imported].some((start) => joinNames(start, use.qualifier) === definition.container);
}

/** A name of several words is unlikely to be also a library's. */
const isDistinctive = (name: string) => /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]/.test(name);

/** Whether there is a reason to think that a use which may mean a definition does, and not something from outside. */
export function isLikely({ file, use }: PlacedUse, { file: home, definition }: PlacedDefinition): boolean {
  if (definition.override) return false;
  if (!definition.member) return !use.member;
  if (file.language.builtins?.split(/\s+/).includes(use.name)) return false;
  const owner = lastNameOf(definition.container);
  if (use.absolute && isTypeLike(definition)) return use.qualifier === definition.container;
  if (isDistinctive(use.name)) return true;
  const isInside = use.container.split(".").includes(owner) || (!owner && file.path === home.path);
  if (!use.member && !use.qualifier) return isInside;
  return isInside || file.uses.some(({ name }) => name === owner);
}

function misfitOf({ file, use: { call } }: PlacedUse, signature: Signature): string | undefined {
  if (!call) return undefined;
  const { parameters, moreKeywords, morePositional } = signature;
  if (call.block && parameters.length > 0) return misfit(call, { ...signature, parameters: parameters.slice(0, -1) });
  if (call.block && !morePositional) return "takes no arguments";
  const takesKeywords = moreKeywords || parameters.some(({ by }) => by);
  const asMap = file.language.keywordsAsMap && call.keywords && !takesKeywords;
  return misfit(asMap ? { positional: call.positional + 1, spread: call.spread } : call, signature);
}

/** The definitions that a call is held against. A type stands for its constructors, where it has any, and a method is likelier than a value. */
export function calleesAmong(candidates: PlacedDefinition[]): PlacedDefinition[] {
  const hasMethod = candidates.some(({ definition }) => definition.kind === "method" && definition.signatures);
  const isBuilt = (type: PlacedDefinition) => candidates.some((each) => constructs(each, type));
  return candidates.filter((placed) =>
    placed.definition.kind === "type" ? !isBuilt(placed) : placed.definition.kind !== "value" || !hasMethod,
  );
}

/** Types can share a name, as `List` and `List<T>` do. One that may be written in parts has the constructors of all. */
function constructs({ file, definition }: PlacedDefinition, type: PlacedDefinition): boolean {
  if (definition.kind !== "constructor" || definition.container !== type.definition.container) return false;
  if (type.definition.slot === undefined) return true;
  const isAbove = ({ kind, name, line }: NameDefinition) =>
    kind === "type" && name === definition.name && line <= definition.line;
  return file.definitions.findLast(isAbove) === type.definition;
}

/** Why a use fits no form of a definition. Undefined when it fits one. */
export function refusalOf(user: PlacedUse, { definition: { signatures = [] } }: PlacedDefinition): string | undefined {
  const reasons = signatures.map((signature) => misfitOf(user, signature));
  return reasons.includes(undefined) ? undefined : reasons.at(-1);
}
