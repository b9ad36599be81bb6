import { isReadable, type Session } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { lightLanguageOf } from "../languages/registry.js";
import { familyOf, type LightLanguage } from "./language.js";
import type { PlacedDefinition, PlacedUse } from "./meaning.js";
import { type NamedFile, namedFileOf } from "./profile.js";

/** All that one tree has of one name. */
export interface Occurrences {
  definitions: PlacedDefinition[];
  uses: PlacedUse[];
  globalWildcards: string[];
  /** Something spells it that may define it unseen. */
  isMentioned: boolean;
  /** The blobs of the files of other kinds that spell it. */
  companions: string[];
  /** A file that may spell it could not be read. */
  isIncomplete: boolean;
}

/** A name in more files than this is too common to be matched by its spelling. */
const MOST_FILES = 400;
const GLOBAL_IMPORT = /^\W*global\s/m;

export function wordPattern(names: Iterable<string>): RegExp {
  const escaped = [...names].map((name) => name.replace(/\W/g, "\\$&"));
  return new RegExp(`(?<!\\w)(?:${escaped.join("|") || "(?!)"})(?!\\w)`, "g");
}

/** Finds some names in trees that share most of their files. Only the files that spell a name are parsed. */
export class NameSearch {
  readonly #pattern: RegExp;
  readonly #spelt = new Map<string, { names: Set<string>; importsGlobally: boolean }>();

  constructor(
    private readonly session: Session,
    private readonly language: LightLanguage,
    names: Iterable<string>,
  ) {
    this.#pattern = wordPattern([...names].sort((x, y) => y.length - x.length));
  }

  /** A file that `tree` has in conflict is read as each of the `sides` has it. */
  async in(tree: Snapshot, sides: Snapshot[] = []): Promise<(name: string) => Promise<Occurrences>> {
    const versions = tree
      .filesBelow("")
      .filter((path) => this.#isOfFamily(path) || this.language.companions?.test(path))
      .flatMap((path) => (tree.blob(path) === IN_CONFLICT ? sides : [tree]).map((each) => ({ path, tree: each })));
    const all = await this.session.map(versions, (each) => ({ ...each, ...this.#read(each.tree.blob(each.path)) }));
    const parse = (some: typeof all) =>
      this.session.map(some, ({ path, tree }) => namedFileOf(tree, path, this.session));
    return async (name) => {
      const holders = all.filter(({ names }) => names.has(name));
      const isCommon = holders.length > MOST_FILES;
      const read = isCommon ? [] : await parse(holders);
      const files = read.filter((file): file is NamedFile => isReadable(file));
      const importers = await parse(all.filter(({ importsGlobally }) => importsGlobally));
      const isSeen = (file: NamedFile) => [...file.definitions, ...file.uses].some((each) => each.name === name);
      return {
        definitions: files.flatMap((file) =>
          file.definitions.filter((each) => each.name === name).map((definition) => ({ file, definition })),
        ),
        uses: files.flatMap((file) => file.uses.filter((each) => each.name === name).map((use) => ({ file, use }))),
        globalWildcards: importers.flatMap((file) => (isReadable(file) ? file.globalWildcards : [])),
        isMentioned: files.some((file) => file.mentions.includes(name) || (file.isGap && !isSeen(file))),
        companions: holders.flatMap(({ path, tree }) => (this.#isOfFamily(path) ? [] : (tree.blob(path) ?? []))),
        isIncomplete: isCommon || read.some((file) => file && !isReadable(file)),
      };
    };
  }

  #isOfFamily(path: string): boolean {
    const language = lightLanguageOf(path);
    return language !== undefined && familyOf(language) === familyOf(this.language);
  }

  #read(blob: string | undefined): { names: Set<string>; importsGlobally: boolean } {
    const known = blob && this.#spelt.get(blob);
    if (known) return known;
    const content = blob && blob !== IN_CONFLICT ? this.session.text(blob) : "";
    const text = isReadable(content) ? content : "";
    const spelt = {
      names: new Set(text.match(this.#pattern)),
      importsGlobally: this.language.queries.includes("@import.global") && GLOBAL_IMPORT.test(text),
    };
    if (blob) this.#spelt.set(blob, spelt);
    return spelt;
  }
}
