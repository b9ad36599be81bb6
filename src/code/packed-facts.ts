import type { Facts, Scope } from "./facts.js";
import { packUses, unpackUses } from "./packed-uses.js";
import { expand, forOneTurn, squeeze } from "./packing.js";

const packedBytes = new WeakMap<Facts, number>();

/** Facts as one text, to cross between threads and to be kept on disk. */
export function packFacts({ uses, scopes, documents, ...rest }: Facts): string {
  const squeezed = [squeeze(packUses(uses)), documents ? squeeze(JSON.stringify(documents)) : ""];
  return [JSON.stringify(rest), JSON.stringify(scopes), ...squeezed].join("\n");
}

/** Uses and documents are most of a file's facts, and are needed only of files that have changed. They stay packed except while they are read. */
export function unpackFacts(text: string): Facts {
  const [rest = "", scopes = "", ...squeezed] = text.split("\n");
  const [uses, documents] = squeezed.map((part) => Buffer.from(part, "base64")) as [Buffer, Buffer];
  const facts: Facts = Object.defineProperties(JSON.parse(rest), {
    scopes: { enumerable: true, get: scopesFrom(Buffer.from(scopes)) },
    uses: { enumerable: true, get: forOneTurn(() => unpackUses(expand(uses))) },
    ...(documents.length > 0 && {
      documents: { enumerable: true, get: forOneTurn(() => JSON.parse(expand(documents))) },
    }),
  });
  packedBytes.set(facts, (rest.length + scopes.length) * 3 + uses.length + documents.length);
  return facts;
}

/** Roughly, in bytes of memory. */
export function sizeOfFacts(facts: Facts): number {
  const known = packedBytes.get(facts);
  return (
    known ?? facts.uses.length * 350 + facts.scopes.length * 600 + JSON.stringify(facts.documents ?? "").length * 3
  );
}

function scopesFrom(source: Buffer | Scope[]): () => Scope[] {
  return () => {
    if (Buffer.isBuffer(source)) source = JSON.parse(source.toString()) as Scope[];
    return source;
  };
}
