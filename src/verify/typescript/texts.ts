import { isUtf8 } from "node:buffer";
import { slices, zip } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import { TYPE_LIMITS } from "./limits.js";

export interface SourceText {
  content: string;
  /** Every string that may name a module. A few too many do no harm. */
  specifiers: string[];
}

export class TreeTooLarge extends Error {}

const SPECIFIER = /\b(?:from|import|require|module)[\s(]{0,80}["']([^"'\s]{1,300})["']/g;

function textOf(blob: Uint8Array): SourceText | undefined {
  if (blob.length > TYPE_LIMITS.fileBytes) return undefined;
  // Source code may hold a NUL, which makes git take it for binary; a video's `.ts` is not UTF-8.
  const content = decodeBlob(blob) ?? (isUtf8(blob) ? new TextDecoder().decode(blob) : undefined);
  if (content === undefined) return undefined;
  return { content, specifiers: [...new Set(Array.from(content.matchAll(SPECIFIER), ([, spec = ""]) => spec))] };
}

/** The contents of blobs. Those of the last tree are kept, since the next has most of them. */
export class Texts {
  #earlier = new Map<string, SourceText | undefined>();
  #current = new Map<string, SourceText | undefined>();
  #size = 0;

  constructor(private readonly read: (oids: string[]) => Promise<Uint8Array[]>) {}

  nextTree(): void {
    [this.#earlier, this.#current, this.#size] = [this.#current, new Map(), 0];
  }

  /** Undefined for a blob that is not loaded, is too large, or is not text. */
  get(oid: string): SourceText | undefined {
    return this.#current.get(oid);
  }

  async load(oids: string[]): Promise<void> {
    const wanted = [...new Set(oids)].filter((oid) => !this.#current.has(oid));
    for (const oid of wanted) if (this.#earlier.has(oid)) this.#keep(oid, this.#earlier.get(oid));
    const missing = wanted.filter((oid) => !this.#earlier.has(oid));
    for (const batch of slices(missing, TYPE_LIMITS.batch))
      for (const [oid, blob] of zip(batch, await this.read(batch))) this.#keep(oid, textOf(blob));
  }

  #keep(oid: string, text: SourceText | undefined): void {
    this.#current.set(oid, text);
    this.#size += text?.content.length ?? 0;
    if (this.#size > TYPE_LIMITS.treeBytes) throw new TreeTooLarge();
  }
}
