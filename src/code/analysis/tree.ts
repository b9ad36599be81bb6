import { LRUCache } from "lru-cache";
import { sha256 } from "../../base/canonical.js";
import { memoized, perOwner } from "../../base/collections.js";
import type { Facts } from "../facts.js";
import type { Language, Project } from "../language.js";
import { sourceKindOf } from "../languages/registry.js";
import { manifestIn } from "./manifests.js";
import { isReadable, mapAll, type Session, type Unreadable } from "./session.js";
import { IN_CONFLICT, type Snapshot } from "./snapshot.js";
import { spellerIn } from "./spelling.js";

export interface SourceFile {
  path: string;
  language: Language;
  facts: Facts;
}

/** A text that is made anew has to be hashed anew, so each key is made once. */
const keyOf = (kind: string) => memoized((path) => kind + path);
const pathOf = memoized((key) => key.slice(1), 30_000);

/** The ways in which an answer can depend on a tree. A change that touches none of those it used leaves it as it is. */
export const DEPENDS = {
  onFile: keyOf("e"),
  onFolder: keyOf("d"),
  onFilesIn: keyOf("i"),
  onFilesBelow: keyOf("b"),
  onFilesNamed: keyOf("n"),
  onManifest: keyOf("m"),
  onFacts: keyOf("f"),
};

/** Snapshots give the same list for as long as its files stay the same. */
const digestOfList = perOwner((paths: string[]) => sha256(paths.join("\0")));

/** A digest of what a snapshot answers to some `DEPENDS` keys. */
export function answersOf(snapshot: Snapshot, keys: Iterable<string>, session: Session): string {
  const answer = (kind: string | undefined, path: string) => {
    if (kind === "f") return snapshot.blob(path);
    if (kind === "m") return JSON.stringify(manifestIn(snapshot, path, session));
    if (kind === "e") return Number(snapshot.has(path));
    if (kind === "d") return Number(snapshot.isFolder(path));
    const paths =
      kind === "i" ? snapshot.filesIn(path) : kind === "b" ? snapshot.filesBelow(path) : snapshot.filesNamed(path);
    return paths.length && digestOfList(paths);
  };
  let all = "";
  for (const key of keys) all += `${answer(key[0], pathOf(key))} `;
  return sha256(all);
}

const languageNameOf = (path: string) => sourceKindOf(path)?.language.name ?? "";

const outlines = new LRUCache<string, Set<string>>({ maxSize: 1_000_000, sizeCalculation: (words) => words.size + 5 });

/** Reads one snapshot, and notes everything that it was asked. */
export class Tree implements Project {
  readonly dependencies = new Set<string>();
  readonly #remembered = new Map<string, unknown>();
  readonly #files = new Map<string, SourceFile | undefined>();

  constructor(
    readonly snapshot: Snapshot,
    private readonly session: Session,
  ) {}

  has(path: string): boolean {
    this.dependencies.add(DEPENDS.onFile(path));
    return this.snapshot.has(path);
  }

  isFolder(path: string): boolean {
    return this.#ask(DEPENDS.onFolder(path), () => this.snapshot.isFolder(path));
  }

  filesIn(folder: string): string[] {
    return this.#ask(DEPENDS.onFilesIn(folder), () => this.snapshot.filesIn(folder));
  }

  filesBelow(folder: string): string[] {
    return this.#ask(DEPENDS.onFilesBelow(folder), () => this.snapshot.filesBelow(folder));
  }

  filesNamed(name: string): string[] {
    return this.#ask(DEPENDS.onFilesNamed(name), () => this.snapshot.filesNamed(name));
  }

  /** Searches all the files of one language. No `DEPENDS` key tells of that, so it is not for making profiles. */
  search(language: Language | undefined, word: string): string[] {
    return this.snapshot.filesSpelling(word, languageNameOf, language?.name ?? "", spellerIn(this.session));
  }

  manifest(path: string): string | undefined {
    this.dependencies.add(DEPENDS.onManifest(path));
    return manifestIn(this.snapshot, path, this.session);
  }

  mentioning(paths: string[], words: string[]): string[] {
    const texts = mapAll(paths, (path) => {
      this.dependencies.add(DEPENDS.onFacts(path));
      return this.text(path);
    });
    // A file that cannot be read may hold anything.
    return paths.filter((_, index) => words.every((word) => texts[index]?.includes(word) ?? true));
  }

  outlining(paths: string[], word: string): string[] {
    const found = mapAll(paths, (path) => this.remember(`\0o${path}`, () => this.#outline(path)));
    return paths.filter((_, index) => found[index]?.has(word) ?? true);
  }

  notes(path: string): Facts["notes"] | undefined {
    return this.source(path)?.facts.notes;
  }

  remember<T>(key: string, compute: () => T): T {
    if (!this.#remembered.has(key)) this.#remembered.set(key, compute());
    return this.#remembered.get(key) as T;
  }

  /** Undefined for a file that is missing, in conflict, unreadable or in no known language. */
  source(path: string): SourceFile | undefined {
    if (this.#files.has(path)) return this.#files.get(path);
    this.dependencies.add(DEPENDS.onFacts(path));
    const facts = this.factsOf(path);
    const language = sourceKindOf(path)?.language;
    const file = language && isReadable(facts) ? { path, language, facts } : undefined;
    this.#files.set(path, file);
    return file;
  }

  factsOf(path: string): Facts | Unreadable | undefined {
    const blob = this.#blob(path);
    const kind = sourceKindOf(path);
    return blob && kind && !kind.language.light ? this.session.facts(blob, kind.extension) : undefined;
  }

  /** One line, from 1, for quoting. */
  line(path: string, line: number): string {
    return this.remember(`\0l${path}`, () => this.text(path)?.split(/\r?\n/))?.[line - 1] ?? "";
  }

  #outline(path: string): Set<string> | undefined {
    this.dependencies.add(DEPENDS.onFacts(path));
    const [blob, language] = [this.#blob(path), sourceKindOf(path)?.language];
    if (!blob || !language?.outline) return undefined;
    const key = blob + language.name;
    const text = outlines.has(key) ? undefined : this.text(path);
    // Through JSON, since slices would keep the whole file in memory.
    if (text !== undefined) outlines.set(key, new Set(JSON.parse(JSON.stringify([...language.outline(text)]))));
    return outlines.get(key);
  }

  /** Undefined for a file that is missing, too large or in conflict. */
  text(path: string): string | undefined {
    const blob = this.#blob(path);
    const text = blob ? this.session.text(blob) : undefined;
    return isReadable(text) ? text : undefined;
  }

  #blob(path: string): string | undefined {
    const blob = this.snapshot.blob(path);
    return blob === IN_CONFLICT ? undefined : blob;
  }

  #ask<T>(dependency: string, compute: () => T): T {
    this.dependencies.add(dependency);
    return this.remember(`\0${dependency}`, compute);
  }
}
