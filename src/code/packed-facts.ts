import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Facts, Use } from "./facts.js";

/** Facts as one text, to cross between threads and to be kept on disk. */
export function packFacts({ uses, ...rest }: Facts): string {
  return `${JSON.stringify(rest)}\n${deflateRawSync(JSON.stringify(uses), { level: 1 }).toString("base64")}`;
}

const sizes = new WeakMap<Facts, number>();

/** Uses are most of a file's facts, and are needed only of files that have changed. They stay packed except while they are held. */
export function unpackFacts(text: string): Facts {
  const end = text.indexOf("\n");
  const packed = Buffer.from(text.slice(end + 1), "base64");
  let held: WeakRef<Use[]> | undefined;
  const facts: Facts = Object.defineProperty(JSON.parse(text.slice(0, end)), "uses", {
    enumerable: true,
    get() {
      const uses = held?.deref() ?? (JSON.parse(inflateRawSync(packed, { chunkSize: 65_536 }).toString()) as Use[]);
      held = new WeakRef(uses);
      return uses;
    },
  });
  sizes.set(facts, end * 3 + packed.length);
  return facts;
}

/** Roughly, in bytes of memory. */
export function sizeOfFacts(facts: Facts): number {
  return sizes.get(facts) ?? facts.uses.length * 350 + facts.scopes.length * 600;
}
