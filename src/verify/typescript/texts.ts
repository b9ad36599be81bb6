import { isUtf8 } from "node:buffer";
import { slices, zip } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import { TYPE_LIMITS } from "./limits.js";

export interface SourceText {
  content: string;
  /** Every string that may name a module. A few too many do no harm. */
  specifiers: string[];
  /** It is not plainly a module, or it declares something outside itself. */
  mayBeGlobal: boolean;
}

export class TreeTooLarge extends Error {}

const SPECIFIER =
  /\b(?:from|import|require|module|defer)(?=(?:[\s(]|\/\*(?:[^*]|\*(?!\/)){0,500}\*\/|\/\/.{0,500}[\r\n]){0,200}["'`]([^"'`\n]{1,300})["'`])/g;
const JSX_PRAGMA = /@jsxImportSource\s+([^\s*]+)/g;
const MODULE = /^(?:import[ {*"'](?!\s*[\w$]+\s*=)|export[ {*])/m;
const DECLARES_OUTSIDE = /\bdeclare\s+(?:global|module)\b|\bexport\s+as\s+namespace\b/;

export const jsxRuntimesOf = (source: string): string[] => [`${source}/jsx-runtime`, `${source}/jsx-dev-runtime`];

function textOf(blob: Uint8Array): SourceText | undefined {
  if (blob.length > TYPE_LIMITS.fileBytes) return undefined;
  // Source code may hold a NUL, which makes git take it for binary; a video's `.ts` is not UTF-8.
  const content = decodeBlob(blob) ?? (isUtf8(blob) ? new TextDecoder().decode(blob) : undefined);
  if (content === undefined) return undefined;
  const named = (pattern: RegExp) => Array.from(content.matchAll(pattern), ([, spec = ""]) => spec);
  return {
    content,
    specifiers: [...new Set([...named(SPECIFIER), ...named(JSX_PRAGMA).flatMap(jsxRuntimesOf)])],
    mayBeGlobal: !MODULE.test(content) || DECLARES_OUTSIDE.test(content),
  };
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
