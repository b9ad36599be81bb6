import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Facts, Scope, Use } from "./facts.js";

/** A file's uses, for a reader that compares all of them and needs few whole. */
export interface UseTable {
  keys: string[];
  /** How each passes its arguments; empty for one that is no call. */
  calls: string[];
  at(index: number): Use;
}

const packed = new WeakMap<Facts, { bytes: number; table(): UseTable }>();

const squeeze = (text: string) => deflateRawSync(text, { level: 1 }).toString("base64");
const expand = (bytes: Buffer) => inflateRawSync(bytes, { chunkSize: 65_536 }).toString();

/** Facts as one text, to cross between threads and to be kept on disk. */
export function packFacts(facts: Facts): string {
  const { uses, scopes, ...rest } = facts;
  const { keys, calls } = useTableOf(facts);
  const bodies = uses.map(({ key: _key, ...body }) => JSON.stringify(body)).join("\n");
  const parts = [JSON.stringify(rest), JSON.stringify(scopes), squeeze(JSON.stringify([keys, calls])), squeeze(bodies)];
  return parts.join("\n");
}

/** Uses are most of a file's facts, and are needed only of files that have changed. They stay packed except while they are held. */
export function unpackFacts(text: string): Facts {
  const [rest = "", scopesText = "", ...useParts] = text.split("\n");
  const [heads, bodies] = useParts.map((part) => Buffer.from(part, "base64")) as [Buffer, Buffer];
  const table = whileHeld(() => tableFrom(heads, bodies));
  const uses = whileHeld(() => {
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
  const { uses } = facts;
  return {
    keys: uses.map(({ key }) => key),
    calls: uses.map(({ call }) => (call ? `${call.positional} ${call.keywords ?? ""} ${call.results}` : "")),
    at: (index) => uses[index] as Use,
  };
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
  const [keys, calls] = JSON.parse(expand(heads)) as [string[], string[]];
  let lines: string[] | undefined;
  const at = (index: number): Use => {
    lines ??= expand(bodies).split("\n");
    return Object.assign(JSON.parse(lines[index] as string), { key: keys[index] });
  };
  return { keys, calls, at };
}

function whileHeld<Value extends object>(make: () => Value): () => Value {
  let held: WeakRef<Value> | undefined;
  return () => {
    const value = held?.deref() ?? make();
    held = new WeakRef(value);
    return value;
  };
}
