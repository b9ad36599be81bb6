import { perOwner } from "../../base/collections.js";
import { literally } from "../../base/text.js";
import { isReadable, type Session } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { matching, spellerIn } from "../analysis/spelling.js";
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

type Version = { path: string; tree: Snapshot };

/** A name in more files than this is too common to be matched by its spelling. */
const MOST_FILES = 400;
const GLOBAL_IMPORT = /^\W*global\s/m;

export function wordPattern(names: Iterable<string>): RegExp {
  const escaped = [...names].map(literally);
  return new RegExp(`(?<!\\w)(?:${escaped.join("|") || "(?!)"})(?!\\w)`, "g");
}

const SEARCHED = "searched";

function isOfFamily(path: string, language: LightLanguage): boolean {
  const own = lightLanguageOf(path);
  return own !== undefined && familyOf(own) === familyOf(language);
}

const kindsFor = perOwner(
  (language: LightLanguage) => (path: string) =>
    isOfFamily(path, language) || language.companions?.test(path) ? SEARCHED : "",
);

/** Finds names in trees. Only the files that spell a name are parsed. */
export class NameSearch {
  constructor(
    private readonly session: Session,
    private readonly language: LightLanguage,
  ) {}

  /** A file that `tree` has in conflict is read as each of the `sides` has it. */
  async in(tree: Snapshot, sides: Snapshot[] = []): Promise<(name: string) => Promise<Occurrences>> {
    const parse = (some: Version[]) =>
      this.session.map(some, ({ path, tree }) => namedFileOf(tree, path, this.session));
    const canImportGlobally = this.language.queries.includes("@import.global");
    const importers = await parse(canImportGlobally ? await this.#holders(tree, sides, "global", GLOBAL_IMPORT) : []);
    return async (name) => {
      const holders = await this.#holders(tree, sides, name, wordPattern([name]));
      const isCommon = holders.length > MOST_FILES;
      const read = isCommon ? [] : await parse(holders);
      const files = read.filter((file): file is NamedFile => isReadable(file));
      const isSeen = (file: NamedFile) => [...file.definitions, ...file.uses].some((each) => each.name === name);
      return {
        definitions: files.flatMap((file) =>
          file.definitions.filter((each) => each.name === name).map((definition) => ({ file, definition })),
        ),
        uses: files.flatMap((file) => file.uses.filter((each) => each.name === name).map((use) => ({ file, use }))),
        globalWildcards: importers.flatMap((file) => (isReadable(file) ? file.globalWildcards : [])),
        isMentioned: files.some((file) => file.mentions.includes(name) || (file.isGap && !isSeen(file))),
        companions: holders.flatMap(({ path, tree }) =>
          isOfFamily(path, this.language) ? [] : (tree.blob(path) ?? []),
        ),
        isIncomplete: isCommon || read.some((file) => file && !isReadable(file)),
      };
    };
  }

  /** The files that match a pattern, which spells `word`. */
  async #holders(tree: Snapshot, sides: Snapshot[], word: string, pattern: RegExp): Promise<Version[]> {
    const { session, language } = this;
    const paths = await session.run(() => tree.filesSpelling(word, kindsFor(language), SEARCHED, spellerIn(session)));
    const versions = paths.flatMap((path) =>
      (tree.blob(path) === IN_CONFLICT ? sides : [tree]).map((each) => ({ path, tree: each })),
    );
    const blobs = versions.map((version) => version.tree.blob(version.path) ?? IN_CONFLICT);
    const matches = await session.run(() => matching(session, blobs, pattern));
    return versions.filter((_, index) => matches[index]);
  }
}
