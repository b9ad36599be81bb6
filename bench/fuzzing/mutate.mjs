// Makes each input from a sample, the seed and its number alone, so that any case can be run again.
import { seededRandom } from "../support/random.mjs";

const MARKS = [..."\0\t\n\r \"'`\\/.,:;-+*?!#@&|<>()[]{}=~%$^_019aé\u001b\u00a0\u2028\ufeff\udc80"];
const WORDS = ["__proto__", "constructor", "toString", "**/", "../", "{a,b}", "\r\n", "---\n", "&a ", "*a", "&#0;"];
const NUMBERS = ["0", "-1", "1.5", "99999999", "4294967296", "1e999", "9".repeat(400)];
const VALUES = [null, true, -1, 1e308, "", " ", "constructor", "__proto__", [], [null], [[]], {}, { toString: 1 }];

const pick = (below, items) => items[below(items.length)];

function replaceMatch(text, pattern, below, replace) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { index, 0: found } = pick(below, matches);
  return text.slice(0, index) + replace(found) + text.slice(index + found.length);
}

/** Puts a value of another type somewhere in a JSON text. Other text is left as it is. */
function changeValue(text, below) {
  try {
    let count = 0;
    JSON.parse(text, () => void count++);
    let left = below(count);
    return JSON.stringify(JSON.parse(text, (_, value) => (left-- === 0 ? pick(below, VALUES) : value)));
  } catch {
    return text;
  }
}

function mutate(text, samples, below, maxChars) {
  const at = below(text.length + 1);
  const insert = (part) => text.slice(0, at) + part + text.slice(at);
  const piece = (of, most) => of.slice(below(of.length)).slice(0, 1 + below(most, 2));
  // Long runs show what takes quadratic time, and what recurses.
  const times = (part) => below(Math.max(0, maxChars - text.length) / (part.length || 1));
  const run = (part) => part.repeat(times(part));
  const nested = ([open, close]) => {
    const depth = times(open + close);
    return `${open.repeat(depth)}1${close.repeat(depth)}`;
  };
  return pick(below, [
    () => insert(pick(below, MARKS)),
    () => insert(pick(below, WORDS)),
    () => insert(piece(pick(below, samples), 200)),
    () => text.slice(0, at) + text.slice(at + 1 + below(40, 2)),
    () => text.slice(0, at),
    () => replaceMatch(text, /\d+/g, below, () => pick(below, NUMBERS)),
    () => replaceMatch(text, /\w+/g, below, () => pick(below, WORDS)),
    () => changeValue(text, below),
    () => changeValue(text, below),
    () => insert(run(pick(below, MARKS))),
    () => insert(run(pick(below, [" ", "\\n", "\\r", "\n", "1", "a"]))),
    () => insert(run(text.slice(at, at + 1 + below(30, 2)))),
    () => replaceMatch(text, /^.+\n/gm, below, (line) => line + run(line)),
    () => replaceMatch(text, /"[^"]*"|\w+/g, below, () => nested(pick(below, ["[]", "{}", ['{"a":', "}"]]))),
  ])();
}

/** The first cases are the samples themselves. */
export function inputOf(samples, { seed, index, maxChars }) {
  if (index < samples.length) return samples[index];
  // Near seeds start near each other, so the two are mixed first.
  const mixed = Math.imul(Math.imul(seed, 0x9e3779b1) ^ index, 0x85ebca6b);
  const below = seededRandom(Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35));
  const most = below(10) === 0 ? maxChars : Math.min(maxChars, 3000);
  let text = pick(below, samples);
  for (let left = 1 + below(4, 2); left > 0; left--) text = mutate(text, samples, below, most);
  return text;
}
