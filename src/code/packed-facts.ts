import type { Facts, Scope } from "./facts.js";
import { packUses, unpackUses } from "./packed-uses.js";
import { expand, forOneTurn, squeeze } from "./packing.js";

const packedBytes = new WeakMap<Facts, number>();

/** Facts as one text, to cross between threads and to be kept on disk. */
export function packFacts({ uses, scopes, ...rest }: Facts): string {
  return [JSON.stringify(rest), JSON.stringify(scopes), squeeze(packUses(uses))].join("\n");
}

/** Uses are most of a file's facts, and are needed only of files that have changed. They stay packed except while they are read. */
export function unpackFacts(text: string): Facts {
  const [rest = "", scopes = "", squeezed = ""] = text.split("\n");
  const uses = Buffer.from(squeezed, "base64");
  const facts: Facts = Object.defineProperties(JSON.parse(rest), {
    scopes: { enumerable: true, get: scopesFrom(Buffer.from(scopes)) },
    uses: { enumerable: true, get: forOneTurn(() => unpackUses(expand(uses))) },
  });
  packedBytes.set(facts, (rest.length + scopes.length) * 3 + uses.length);
  return facts;
}

/** Roughly, in bytes of memory. */
export function sizeOfFacts(facts: Facts): number {
  return packedBytes.get(facts) ?? facts.uses.length * 350 + facts.scopes.length * 600;
}

function scopesFrom(source: Buffer | Scope[]): () => Scope[] {
  return () => {
    if (Buffer.isBuffer(source)) source = JSON.parse(source.toString()) as Scope[];
    return source;
  };
}
