import { definitionsIn } from "./analysis/values.js";
import type { Facts, Scope, Use } from "./facts.js";
import { rootOf } from "./facts-builder.js";
import { expand, forOneTurn, squeeze } from "./packing.js";

/** A file's uses, for a reader that compares all of them and needs few whole. */
export interface UseTable {
  keys: string[];
  /** How each passes its arguments; empty for one that is no call. */
  calls: string[];
  /** The import that each keeps in use, of those that must be; empty for the others. */
  imports: string[];
  at(index: number): Use;
}

const packed = new WeakMap<Facts, { bytes: number; table(): UseTable }>();

/** Facts as one text, to cross between threads and to be kept on disk. */
export function packFacts(facts: Facts): string {
  const { uses, scopes, ...rest } = facts;
  const { keys, calls, imports } = useTableOf(facts);
  const heads = JSON.stringify([keys, calls, imports]);
  const bodies = uses.map(({ key: _key, ...body }) => JSON.stringify(body)).join("\n");
  const parts = [JSON.stringify(rest), JSON.stringify(scopes), squeeze(heads), squeeze(bodies)];
  return parts.join("\n");
}

/** Uses are most of a file's facts, and are needed only of files that have changed. They stay packed except while they are read. */
export function unpackFacts(text: string): Facts {
  const [rest = "", scopesText = "", ...useParts] = text.split("\n");
  const [heads, bodies] = useParts.map((part) => Buffer.from(part, "base64")) as [Buffer, Buffer];
  const table = forOneTurn(() => tableFrom(heads, bodies));
  const uses = forOneTurn(() => {
    const { keys, at } = table();
    return keys.map((_, index) => at(index));
  });
  const facts: Facts = Object.defineProperties(JSON.parse(rest), {
    scopes: { enumerable: true, get: scopesFrom(Buffer.from(scopesText)) },
    uses: { enumerable: true, get: uses },
  });
  packed.set(facts, { bytes: (rest.length + scopesText.length) * 3 + heads.length + bodies.length, table });
  return facts;
}

export function useTableOf(facts: Facts): UseTable {
  const table = packed.get(facts)?.table();
  if (table) return table;
  const { uses, scopes } = facts;
  const hasAny = scopes.some(({ definitions }) => definitions.some(({ mustBeUsed }) => mustBeUsed));
  return {
    keys: uses.map(({ key }) => key),
    calls: uses.map(({ call }) => (call ? `${call.positional} ${call.keywords ?? ""} ${call.results}` : "")),
    imports: hasAny ? uses.map((use) => importUsedBy(use, scopes)) : [],
    at: (index) => uses[index] as Use,
  };
}

function importUsedBy(use: Use, scopes: Scope[]): string {
  const root = rootOf(use);
  if (root.is !== "name") return "";
  let scope = scopes[root.scope];
  while (scope && definitionsIn(scope, root).length === 0) scope = scopes[scope.parent ?? -1];
  return scope && definitionsIn(scope, root)[0]?.mustBeUsed ? root.name : "";
}

/** Roughly, in bytes of memory. */
export function sizeOfFacts(facts: Facts): number {
  return packed.get(facts)?.bytes ?? facts.uses.length * 350 + facts.scopes.length * 600;
}

function scopesFrom(source: Buffer | Scope[]): () => Scope[] {
  return () => {
    if (Buffer.isBuffer(source)) source = JSON.parse(source.toString()) as Scope[];
    return source;
  };
}

function tableFrom(heads: Buffer, bodies: Buffer): UseTable {
  const [keys, calls, imports] = JSON.parse(expand(heads)) as [string[], string[], string[]];
  let lines: string[] | undefined;
  const at = (index: number): Use => {
    lines ??= expand(bodies).split("\n");
    return Object.assign(JSON.parse(lines[index] as string), { key: keys[index] });
  };
  return { keys, calls, imports, at };
}
