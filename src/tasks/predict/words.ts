/** Words that a task may hold whatever it is about. */
const EMPTY_WORDS = new Set(
  `a an the and or of to in on at by for from with without into as is are be was were it its this that these those
  not no do does don if when then than so we you our should can will would now also all any some more other only
  add added fix fixed update change improve make use using remove implement support allow ensure new feat feature
  chore refactor bug issue task todo wip misc minor cleanup clean up polish tidy thing stuff work code small gh pr src`
    .split(/\s+/)
    .map(stem),
);

/** Crude, but the same for a task, a path and a commit, so that `retries` meets `retry.ts`. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/ies$/, "y").replace(/([^su])s$/, "$1");
  return singular.replace(/(?<=.{3})(?:ing|ed|e)$/, "").replace(/(?<=.{4})(?:er|or|ion)$/, "");
}

const PARTS = /\p{Lu}?\p{Ll}+\d*|\p{Lu}+(?!\p{Ll})\d*|\p{Lo}+/gu;
const IDENTIFIERS = /\b[A-Za-z_]\w{2,60}\b/g;
const COMPOUND = /[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^_]_[^_]/;

function wordOf(part: string): string | undefined {
  const word = part.length > 1 && part.length < 40 ? stem(part.toLowerCase()) : undefined;
  return word === undefined || EMPTY_WORDS.has(word) ? undefined : word;
}

/** The telling words of a text or a name, each once. `parseBody` and `parse_body` give the same. */
export function wordsOf(text: string): string[] {
  return [...new Set([...new Set(text.match(PARTS))].flatMap((part) => wordOf(part) ?? []))];
}

const compoundOf = (name: string) => stem(name.replaceAll("_", "").toLowerCase());

/** The identifiers of several words in a text, which are far rarer than their parts. */
export function compoundsOf(text: string): string[] {
  return [
    ...new Set(
      text
        .match(IDENTIFIERS)
        ?.filter((name) => COMPOUND.test(name))
        .map(compoundOf),
    ),
  ];
}

/** Each two words in a row as one, so that `rate limit` meets `rateLimit` and `ratelimit.go`. */
export function pairsOf(text: string): string[] {
  const parts = text.match(PARTS) ?? [];
  return [...new Set(parts.slice(1).map((part, at) => compoundOf(parts[at] + part)))];
}

/** The first `most` words and compound identifiers of a source text, and how often it has each. */
export function termsOf(source: string, most: number): Map<string, number> {
  const count = (counts: Map<string, number>, key: string | undefined, times: number) => {
    if (key === undefined) return;
    const known = counts.get(key);
    if (known || counts.size < most) counts.set(key, (known ?? 0) + times);
  };
  const names = new Map<string, number>();
  for (const name of source.match(IDENTIFIERS) ?? []) count(names, name, 1);
  const parts = new Map<string, number>();
  for (const [name, times] of names) for (const part of name.match(PARTS) ?? []) count(parts, part, times);
  const terms = new Map<string, number>();
  for (const [part, times] of parts) count(terms, wordOf(part), times);
  for (const [name, times] of names) if (COMPOUND.test(name)) count(terms, compoundOf(name), times);
  return terms;
}

/** The words of the scope that a title starts with: `router` in `fix(router): …` and in `router: …`. */
export function scopeOf(title: string): string[] {
  const [, inBrackets, bare] = /^(?:\w{1,20}\(([^)\n]{1,60})\)!?|([\w./ -]{1,30})):\s/.exec(title) ?? [];
  return wordsOf(inBrackets ?? bare ?? "");
}

/** A part of a string keeps the whole in memory, and a copy does not. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

export const fileNameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
export const fileStemOf = (path: string): string => fileNameOf(path).replace(/(?<=.)\.[^.]*$/, "");
