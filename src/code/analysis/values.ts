import { groupBy, perOwner } from "../../base/collections.js";
import type { Definition, Scope, Space } from "../facts.js";
import type { Language, Module } from "../language.js";
import type { SourceFile } from "./tree.js";

/** A scope of a file. */
export interface FileScope {
  file: SourceFile;
  scope: Scope;
}

export interface FoundDefinition extends FileScope {
  definition: Definition;
}

/** What an expression stands for. A type has several parts where its declarations merge. */
export type Value =
  | { is: "module"; module: Module; language: Language }
  | { is: "type" | "instance"; parts: FileScope[]; inheritedOnly?: boolean }
  | { is: "function"; overloads: FoundDefinition[]; throughType: boolean }
  | { is: "wrap"; tag: string; inner(): Value }
  | { is: "outside"; name: string }
  | { is: "unknown" };

/** What looking for a name gave. An absence is not `sure` where something unseen could supply the name. */
export type Lookup =
  /** `partial` when a base that cannot be seen may have more overloads. */
  | { is: "found"; found: FoundDefinition[]; throughType?: boolean; partial?: boolean }
  | { is: "value"; value: Value }
  | { is: "absent"; sure: boolean }
  | { is: "unknown" };

export const UNKNOWN = { is: "unknown" } as const;
export const ABSENT: Lookup = { is: "absent", sure: true };
export const PERHAPS_ABSENT: Lookup = { is: "absent", sure: false };

export interface WantedName {
  name: string;
  space?: Space;
}

export function isHit(lookup: Lookup): boolean {
  return lookup.is === "found" || lookup.is === "value";
}

/** The first hit; else the weakest claim, since one place that cannot be seen into makes an absence unsure. */
export function firstOf(lookups: Lookup[]): Lookup {
  return (
    lookups.find(isHit) ??
    lookups.find(({ is }) => is === "unknown") ??
    lookups.find((lookup) => lookup.is === "absent" && !lookup.sure) ??
    ABSENT
  );
}

const byName = perOwner(({ definitions }: Scope) => groupBy(definitions, ({ name }) => name));

export function definitionsIn(scope: Scope, { name, space }: WantedName): Definition[] {
  const all = scope.definitions.length > 12 ? (byName(scope).get(name) ?? []) : scope.definitions;
  return all.filter((other) => other.name === name && (!space || !other.space || other.space === space));
}

/** How a change and a use agree on a name. A local one carries its scope, since `result` in one function is nothing to another. */
export function nameKey(scope: Scope, name: string): string {
  return scope.type || scope.label === "" ? name : `${scope.label}\0${name}`;
}
