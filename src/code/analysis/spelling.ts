import { LRUCache } from "lru-cache";
import { sha256 } from "../../base/canonical.js";
import { indexOfWord, literally } from "../../base/text.js";
import type { Speller } from "./reads.js";
import { isReadable, mapAll, type Session, type Unreadable } from "./session.js";
import { IN_CONFLICT, type Snapshot } from "./snapshot.js";

const BLOBS_KNOWN = 65_536;
const WORDS_KNOWN = 128;
const [UNREAD, LACKS, HOLDS] = [0, 1, 2];

/** Each blob's place in the verdicts. Both start afresh when the places run out. */
const places = new Map<string, number>();
const verdictsByWord = new LRUCache<string, Uint8Array>({ max: WORDS_KNOWN });

const isNew = (blob: string) => !places.has(blob);

export function spellerIn(session: Session): Speller {
  return (blobs, word, mayBeGone) =>
    passing(session, blobs, word, (text) => !isReadable(text) || text.includes(word), mayBeGone);
}

/** For each blob, whether its text matches. One that cannot be read does not. */
export function matching(session: Session, blobs: string[], pattern: RegExp): boolean[] {
  const passed = passing(session, blobs, `\0${pattern}`, (text) => isReadable(text) && text.search(pattern) >= 0);
  return passed.map((passes, index) => passes && blobs[index] !== IN_CONFLICT);
}

/** Whole trees are searched for the same few words again and again, so each blob is read for a word once. One with no text passes. */
function passing(
  session: Session,
  blobs: string[],
  word: string,
  test: (text: string | Unreadable) => boolean,
  mayBeGone = false,
): boolean[] {
  const read = (blob: string) => {
    const text = blob === IN_CONFLICT ? undefined : mayBeGone ? session.textIfAny(blob) : session.text(blob);
    if (text === undefined) return UNREAD;
    return test(text) ? HOLDS : LACKS;
  };
  if (blobs.length > BLOBS_KNOWN) return mapAll(blobs, (blob) => read(blob) !== LACKS);
  if (places.size + blobs.length > BLOBS_KNOWN && places.size + blobs.filter(isNew).length > BLOBS_KNOWN) {
    places.clear();
    verdictsByWord.clear();
  }
  const verdicts = verdictsByWord.get(word) ?? new Uint8Array(BLOBS_KNOWN);
  verdictsByWord.set(word, verdicts);
  return mapAll(blobs, (blob) => {
    const place = places.get(blob) ?? places.set(blob, places.size).size - 1;
    if (verdicts[place] === UNREAD) verdicts[place] = read(blob);
    return verdicts[place] !== LACKS;
  });
}

/** Which blobs spell one of some words. Work is asked about again and again with the same words. */
const verdictsByWords = new LRUCache<string, Map<string, boolean>>({ max: 500, memoMethod: () => new Map() });
const VERDICTS_KEPT = 1500;

/** Tells whether a file holds one of `words`: as a whole name, or in any case within one. One that cannot be read does not. */
export function spellingAny(words: string[], how: "whole" | "within" = "whole") {
  if (words.length === 0) return () => false;
  const known = verdictsByWords.memo(sha256([how, ...words].join("\0")));
  const pattern = how === "within" && new RegExp(words.map(literally).join("|"), "i");
  return (tree: Snapshot, path: string, session: Session): boolean => {
    const blob = tree.blob(path);
    if (!blob || blob === IN_CONFLICT) return false;
    let spells = known.get(blob);
    if (spells !== undefined) return spells;
    const text = session.text(blob);
    spells = isReadable(text) && (pattern ? pattern.test(text) : words.some((word) => indexOfWord(text, word) >= 0));
    if (known.size >= VERDICTS_KEPT) known.clear();
    known.set(blob, spells);
    return spells;
  };
}
