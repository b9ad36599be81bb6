import type { Contents } from "./contents.js";
import { CommitIndex } from "./history.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { detached, fileNameOf, fileStemOf, parentOf, wordsOf } from "./words.js";

export interface IndexedFile {
  path: string;
  /** False for tests, docs and everything else. */
  isSource: boolean;
  nameWords: string[];
  /** Those of its folders and its name. */
  pathWords: string[];
  symbols: string[];
  terms: string[];
  /** How many terms it has, repeats included. */
  length: number;
}

const NO_CONTENTS: Contents = { symbols: [], terms: new Map() };

/** The files under each key. */
export class Postings {
  readonly #lists = new Map<string, { key: string; files: IndexedFile[]; counts: number[] }>();

  get(key: string): readonly IndexedFile[] {
    return this.#lists.get(key)?.files ?? [];
  }

  /** How often each of those files has the key. */
  countsOf(key: string): readonly number[] {
    return this.#lists.get(key)?.counts ?? [];
  }

  /** Returns the one copy of the key that is kept. */
  add(key: string, file: IndexedFile, count = 1): string {
    const known = this.#lists.get(key);
    known?.files.push(file);
    known?.counts.push(count);
    const list = known ?? { key: detached(key), files: [file], counts: [count] };
    if (!known) this.#lists.set(list.key, list);
    return list.key;
  }

  delete(key: string, file: IndexedFile): void {
    const list = this.#lists.get(key);
    const at = list?.files.indexOf(file) ?? -1;
    if (!list || at < 0) return;
    list.files.splice(at, 1);
    list.counts.splice(at, 1);
    if (list.files.length === 0) this.#lists.delete(key);
  }
}

/** One tree and its history, as words. It is changed in place when the base moves. */
export class FileIndex {
  readonly files = new Map<string, IndexedFile>();
  /** By name, with and without its extension. */
  readonly byName = new Postings();
  /** By the path of each folder above. */
  readonly byFolder = new Postings();
  readonly bySymbol = new Postings();
  readonly byNameWord = new Postings();
  readonly byFolderWord = new Postings();
  readonly bySymbolWord = new Postings();
  readonly byTerm = new Postings();
  readonly history = new CommitIndex();
  #termCount = 0;

  get hasRoomForContents(): boolean {
    return this.#termCount < PREDICTION_LIMITS.terms;
  }

  /** Adds a file, or replaces its contents. */
  put(path: string, isSource: boolean, contents = NO_CONTENTS): void {
    this.delete(path);
    if (this.files.size >= PREDICTION_LIMITS.files) return;
    const { symbols, terms } = this.hasRoomForContents ? contents : NO_CONTENTS;
    const nameWords = wordsOf(fileStemOf(path));
    const pathWords = wordsOf(parentOf(path) + fileStemOf(path));
    const file: IndexedFile = { path, isSource, nameWords, pathWords, symbols, terms: [], length: 0 };
    for (const [term, count] of terms) {
      file.terms.push(this.byTerm.add(term, file, count));
      file.length += count;
    }
    this.files.set(path, file);
    this.#termCount += file.symbols.length + file.terms.length;
    for (const [postings, keys] of this.#keysOf(file)) for (const key of keys) postings.add(key, file);
  }

  delete(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.files.delete(path);
    for (const term of file.terms) this.byTerm.delete(term, file);
    this.#termCount -= file.symbols.length + file.terms.length;
    for (const [postings, keys] of this.#keysOf(file)) for (const key of keys) postings.delete(key, file);
  }

  #keysOf({ path, symbols, nameWords }: IndexedFile): [Postings, string[]][] {
    const folders = path.split("/").slice(0, -1);
    return [
      [this.byName, [...new Set([fileNameOf(path), fileStemOf(path)])]],
      [this.byFolder, folders.map((_, at) => folders.slice(0, at + 1).join("/"))],
      [this.bySymbol, symbols],
      [this.byNameWord, nameWords],
      [this.byFolderWord, wordsOf(folders.join(" "))],
      [this.bySymbolWord, wordsOf(symbols.join(" "))],
    ];
  }
}
