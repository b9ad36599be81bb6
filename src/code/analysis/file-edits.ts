import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../base/batch.js";
import { uniqueBy, zip } from "../../base/collections.js";
import type { Definition, Use } from "../facts.js";
import { spell } from "../facts-builder.js";
import type { FileGap, TreeChange } from "./change.js";
import { type Delta, deltaOf } from "./delta.js";
import { isReadable, mapAll, type Session } from "./session.js";
import { Tree } from "./tree.js";

/** What the two versions of a file tell by themselves. */
interface FileEdit {
  delta: Omit<Delta, "uses">;
  cause?: FileGap["cause"];
  uses: Use[];
  /** The names that stand for something else. */
  aliases: Pick<Definition, "name" | "value">[];
}

/** How an edit's uses and aliases are spelt, which takes far less room than they do. Each is a list, joined by NUL. */
type Spelling = Record<"targets" | "names" | "values", string>;

const versionsOf = ({ before, after }: TreeChange, path: string) => `${before.blob(path)} ${after.blob(path)} ${path}`;

/** A file is profiled again for other words, and when something that it read has changed, mostly with the same two versions. */
export class FileEdits {
  readonly #known = new LRUCache<string, FileEdit>({
    maxSize: 8 * MEGABYTE,
    sizeCalculation: ({ uses, delta, aliases }) =>
      1000 + uses.length * 400 + delta.names.size * 160 + aliases.length * 100,
  });
  readonly #spellings = new LRUCache<string, Spelling>({
    maxSize: 6 * MEGABYTE,
    sizeCalculation: ({ targets, names, values }) => 400 + targets.length + names.length + values.length,
  });

  of(change: TreeChange, path: string, session: Session): FileEdit {
    const versions = versionsOf(change, path);
    const known = this.#known.get(versions);
    if (known) return known;
    const [now, old] = mapAll([change.after, change.before], (snapshot) => new Tree(snapshot, session).factsOf(path));
    const { uses, ...delta } = deltaOf(isReadable(old) ? old : undefined, isReadable(now) ? now : undefined);
    const cause = isReadable(now) ? (now.damaged ? ("unparsable" as const) : undefined) : now?.unreadable;
    const definitions = isReadable(now) && uses.length > 0 ? now.scopes.flatMap((scope) => scope.definitions) : [];
    const aliases = definitions.flatMap(({ name, value }) => (value ? { name, value } : []));
    const edit = { delta, cause, uses, aliases };
    if (!session.hasMetUnparsable) this.#known.set(versions, edit);
    return edit;
  }

  /** The targets, as they are spelt, of the edit's uses that spell one of `words`, directly or through an alias. */
  targetsSpelling(words: string[], change: TreeChange, path: string, session: Session): string[] {
    const versions = versionsOf(change, path);
    const spelling = this.#spellings.get(versions) ?? spellingOf(this.of(change, path, session));
    if (!session.hasMetUnparsable) this.#spellings.set(versions, spelling);
    const { targets, values, names } = spelling;
    const spelt = words.filter((word) => targets.includes(word) || values.includes(word));
    if (spelt.length === 0) return [];
    const aliases = spelt.some((word) => values.includes(word)) ? zip(names.split("\0"), values.split("\0")) : [];
    const standIns = aliases.filter(([, value]) => spelt.some((word) => value.includes(word))).map(([name]) => name);
    return itemsWith([...spelt, ...standIns], targets);
  }
}

/** The items of a list, which is joined by NUL, that hold one of `words`. */
function itemsWith(words: string[], list: string): string[] {
  const ends = new Map<number, number>();
  for (const word of words) {
    for (let at = list.indexOf(word); at >= 0; ) {
      const end = list.indexOf("\0", at);
      ends.set(at === 0 ? 0 : list.lastIndexOf("\0", at - 1) + 1, end < 0 ? list.length : end);
      at = end < 0 ? -1 : list.indexOf(word, end + 1);
    }
  }
  return [...ends].sort(([a], [b]) => a - b).map(([start, end]) => list.slice(start, end));
}

function spellingOf({ uses, aliases }: FileEdit): Spelling {
  const distinct = uniqueBy(aliases, ({ name, value }) => `${name} ${spell(value)}`);
  const joined = (texts: Iterable<string>) => Array.from(texts, (text) => text.replaceAll("\0", "")).join("\0");
  return {
    targets: joined(new Set(uses.map(targetOf))),
    names: joined(distinct.map(({ name }) => name)),
    values: joined(distinct.map(({ value }) => spell(value))),
  };
}

const targetOf = ({ target }: Use) => spell(target).replaceAll("\0", "");

/** The uses with one of these targets, and every claim to implement a type. */
export function usesOf({ uses }: FileEdit, targets: string[]): Use[] {
  const wanted = new Set(targets);
  return uses.filter((use) => use.implementer || wanted.has(targetOf(use)));
}
