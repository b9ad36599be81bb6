import { append } from "../../base/collections.js";
import type { Contents } from "./contents.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { detached, fileNameOf, fileStemOf, wordsOf } from "./words.js";

export interface IndexedFile extends Contents {
  path: string;
  /** False for tests, docs and everything else. */
  isSource: boolean;
  nameWords: string[];
  /** The numbers of the commits that changed it. */
  changedIn: number[];
}

export interface IndexedCommit {
  /** Counts up from the oldest. */
  number: number;
  subject: string;
  wordCount: number;
  files: IndexedFile[];
}

const SUBJECT_CHARS = 60;
const RECENT_FILES = 100;
const NO_CONTENTS: Contents = { symbols: [], terms: [] };

/** The files under each key. */
class Postings {
  readonly #lists = new Map<string, { key: string; files: IndexedFile[] }>();

  get(key: string): readonly IndexedFile[] {
    return this.#lists.get(key)?.files ?? [];
  }

  /** Returns the one copy of the key that is kept. */
  add(key: string, file: IndexedFile): string {
    const known = this.#lists.get(key);
    known?.files.push(file);
    const list = known ?? { key: detached(key), files: [file] };
    if (!known) this.#lists.set(list.key, list);
    return list.key;
  }

  delete(key: string, file: IndexedFile): void {
    const files = this.#lists.get(key)?.files ?? [];
    const at = files.indexOf(file);
    if (at >= 0) files.splice(at, 1);
    if (files.length === 0) this.#lists.delete(key);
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
  /** The files of the latest commits, newest last. */
  readonly recent: IndexedFile[] = [];
  readonly commitsByWord = new Map<string, IndexedCommit[]>();
  commitCount = 0;
  #termCount = 0;

  get hasRoomForContents(): boolean {
    return this.#termCount < PREDICTION_LIMITS.terms;
  }

  /** Adds a file, or replaces its contents and keeps its history. */
  put(path: string, isSource: boolean, contents = NO_CONTENTS): void {
    const known = this.files.get(path);
    if (known) this.delete(path);
    if (this.files.size >= PREDICTION_LIMITS.files) return;
    const file = known ?? { path, isSource, ...NO_CONTENTS, nameWords: wordsOf(fileStemOf(path)), changedIn: [] };
    const { symbols, terms } = this.hasRoomForContents ? contents : NO_CONTENTS;
    file.symbols = symbols;
    file.terms = terms.map((term) => this.byTerm.add(term, file));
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

  /** Commits come oldest first, after the files. */
  addCommit(subject: string, paths: string[]): void {
    const number = this.commitCount++;
    if (paths.length > PREDICTION_LIMITS.filesPerCommit) return;
    const files = paths.flatMap((path) => this.files.get(path) ?? []);
    if (files.length === 0) return;
    const words = wordsOf(subject.slice(0, PREDICTION_LIMITS.textChars)).slice(0, PREDICTION_LIMITS.wordsPerCommit);
    const short = subject.length > SUBJECT_CHARS ? `${subject.slice(0, SUBJECT_CHARS)}…` : subject;
    const commit = { number, subject: detached(short), wordCount: words.length, files };
    for (const word of words) append(this.commitsByWord, word, commit);
    for (const file of files) file.changedIn.push(number);
    this.recent.push(...files);
    this.recent.splice(0, this.recent.length - RECENT_FILES);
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
