import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../base/batch.js";
import { smallHash } from "../../base/canonical.js";
import { groupBy, perOwner } from "../../base/collections.js";
import { indexOfWord } from "../../base/text.js";
import type { Definition, Use } from "../facts.js";
import { spell } from "../facts-builder.js";
import { packUses, unpackUses } from "../packed-uses.js";
import type { FileGap, TreeChange } from "./change.js";
import { type Delta, deltaOf } from "./delta.js";
import { isReadable, mapAll, type Session } from "./session.js";
import { Tree } from "./tree.js";

/** What the two versions of a file tell by themselves. */
interface FileEdit {
  delta: Omit<Delta, "uses">;
  cause?: FileGap["cause"];
  /** As `packUses` gives them. */
  uses: string;
  spelling: Spelling;
}

/** How an edit's uses are spelt, and the names that stand for something else. Each is a list, joined by NUL. */
interface Spelling {
  targets: string;
  aliases: string;
  /** The hash of each name in those, by which most words are passed over. */
  names: Int32Array;
}

const NAME = /[\w$]+/g;

/** Some words, by the hash of the first name in each. Those with none are under 0, which every spelling has. */
const byName = perOwner((words: string[]) => groupBy(words, (word) => hashesIn(word)[0] ?? 0));
const hashesIn = (text: string) => [...new Set(text.match(NAME))].map(smallHash);

/** Between an alias's value and its name. */
const IS_CALLED = "\x01";

/** A file is profiled again for other words, and when something that it read has changed, mostly with the same two versions. */
export class FileEdits {
  readonly #known = new LRUCache<string, FileEdit>({
    maxSize: 14 * MEGABYTE,
    sizeCalculation: ({ uses, delta, spelling: { targets, aliases, names } }) =>
      1600 + uses.length + delta.names.size * 160 + targets.length + aliases.length + names.byteLength,
  });

  of(change: TreeChange, path: string, session: Session): FileEdit {
    const versions = `${change.before.blob(path)} ${change.after.blob(path)} ${path}`;
    const known = this.#known.get(versions);
    if (known) return known;
    const [now, old] = mapAll([change.after, change.before], (snapshot) => new Tree(snapshot, session).factsOf(path));
    const { uses, ...delta } = deltaOf(isReadable(old) ? old : undefined, isReadable(now) ? now : undefined);
    const cause = isReadable(now) ? (now.damaged ? ("unparsable" as const) : undefined) : now?.unreadable;
    const definitions = isReadable(now) && uses.length > 0 ? now.scopes.flatMap((scope) => scope.definitions) : [];
    const edit = { delta, cause, uses: packUses(uses), spelling: spellingOf(uses, definitions) };
    if (!session.hasMetUnparsable) this.#known.set(versions, edit);
    return edit;
  }

  /** The targets, as they are spelt, of the edit's uses that spell one of `words`, directly or through an alias. */
  targetsSpelling(words: string[], change: TreeChange, path: string, session: Session): string[] {
    const { spelling } = this.of(change, path, session);
    const sought = byName(words);
    const spelt: string[] = [];
    for (const hash of spelling.names) if (sought.has(hash)) spelt.push(...(sought.get(hash) ?? []));
    const standIns = itemsWith(spelt, spelling.aliases).map((alias) => alias.slice(alias.lastIndexOf(IS_CALLED) + 1));
    return itemsWith([...new Set([...spelt, ...standIns])], spelling.targets);
  }
}

/** The items of a list, which is joined by NUL, that hold one of `words`. */
function itemsWith(words: string[], list: string): string[] {
  const ends = new Map<number, number>();
  for (const word of words) {
    for (let at = indexOfWord(list, word); at >= 0; ) {
      const end = list.indexOf("\0", at);
      ends.set(at === 0 ? 0 : list.lastIndexOf("\0", at - 1) + 1, end < 0 ? list.length : end);
      at = end < 0 ? -1 : indexOfWord(list, word, end + 1);
    }
  }
  return [...ends].sort(([a], [b]) => a - b).map(([start, end]) => list.slice(start, end));
}

function spellingOf(uses: Use[], definitions: Definition[]): Spelling {
  const joined = (texts: string[]) => [...new Set(texts)].map((text) => text.replaceAll("\0", "")).join("\0");
  const lists = {
    targets: joined(uses.map(targetOf)),
    aliases: joined(definitions.flatMap(({ name, value }) => (value ? spell(value) + IS_CALLED + name : []))),
  };
  return { ...lists, names: Int32Array.from([0, ...hashesIn(`${lists.targets} ${lists.aliases}`)]) };
}

const targetOf = ({ target }: Use) => spell(target).replaceAll("\0", "");

/** With `targets`, only the uses with one of them, and every claim to implement a type. */
export function usesOf(edit: FileEdit, targets?: string[]): Use[] {
  const [uses, wanted] = [unpackUses(edit.uses), new Set(targets)];
  return targets ? uses.filter((use) => use.implementer || wanted.has(targetOf(use))) : uses;
}
