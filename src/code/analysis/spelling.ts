import { LRUCache } from "lru-cache";
import type { Speller } from "./reads.js";
import { isReadable, mapAll, type Session } from "./session.js";
import { IN_CONFLICT } from "./snapshot.js";

const BLOBS_KNOWN = 65_536;
const WORDS_KNOWN = 128;
const [UNREAD, LACKS, HOLDS] = [0, 1, 2];

/** Each blob's place in the verdicts. Both start afresh when the places run out. */
const places = new Map<string, number>();
const verdictsByWord = new LRUCache<string, Uint8Array>({ max: WORDS_KNOWN });

const isNew = (blob: string) => !places.has(blob);

/** Whole trees are searched for the same few words again and again, so each blob is read for a word once. */
export function spellerIn(session: Session): Speller {
  return (blobs, word, mayBeGone) => {
    const read = (blob: string) => {
      const text = blob === IN_CONFLICT ? undefined : mayBeGone ? session.textIfAny(blob) : session.text(blob);
      if (text === undefined) return UNREAD;
      return isReadable(text) && !text.includes(word) ? LACKS : HOLDS;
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
  };
}
