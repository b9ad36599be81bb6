import { append } from "../../base/collections.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { detached, fileNameOf, fileStemOf, wordsOf } from "./words.js";

export interface IndexedFile {
  path: string;
  /** False for tests, docs and everything else. */
  isSource: boolean;
  symbols: string[];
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

const NONE: ReadonlySet<IndexedFile> = new Set();
const SUBJECT_CHARS = 60;

/** The files under each key. */
class Postings {
  readonly #files = new Map<string, Set<IndexedFile>>();

  get(key: string): ReadonlySet<IndexedFile> {
    return this.#files.get(key) ?? NONE;
  }

  add(key: string, file: IndexedFile): void {
    this.#files.set(key, (this.#files.get(key) ?? new Set<IndexedFile>()).add(file));
  }

  delete(key: string, file: IndexedFile): void {
    const files = this.#files.get(key);
    if (files?.delete(file) && files.size === 0) this.#files.delete(key);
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
  readonly commitsByWord = new Map<string, IndexedCommit[]>();
  commitCount = 0;
  #symbolCount = 0;

  get hasRoomForSymbols(): boolean {
    return this.#symbolCount < PREDICTION_LIMITS.symbols;
  }

  /** Adds a file, or replaces its symbols and keeps its history. */
  put(path: string, isSource: boolean, symbols: string[]): void {
    const known = this.files.get(path);
    if (known) this.delete(path);
    if (this.files.size >= PREDICTION_LIMITS.files) return;
    const file = known ?? { path, isSource, symbols, nameWords: wordsOf(fileStemOf(path)), changedIn: [] };
    file.symbols = this.hasRoomForSymbols ? symbols : [];
    this.files.set(path, file);
    this.#symbolCount += file.symbols.length;
    for (const [postings, keys] of this.#keysOf(file)) for (const key of keys) postings.add(key, file);
  }

  delete(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.files.delete(path);
    this.#symbolCount -= file.symbols.length;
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
  }

  #keysOf({ path, symbols, nameWords }: IndexedFile): [Postings, string[]][] {
    const folders = path.split("/").slice(0, -1);
    return [
      [this.byName, [fileNameOf(path), fileStemOf(path)]],
      [this.byFolder, folders.map((_, at) => folders.slice(0, at + 1).join("/"))],
      [this.bySymbol, symbols],
      [this.byNameWord, nameWords],
      [this.byFolderWord, wordsOf(folders.join(" "))],
      [this.bySymbolWord, wordsOf(symbols.join(" "))],
    ];
  }
}
