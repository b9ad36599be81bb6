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

/** The telling words of a text or a name, each once. `parseBody` and `parse_body` give the same. */
export function wordsOf(text: string): string[] {
  const parts = text.match(/\p{Lu}?\p{Ll}+\d*|\p{Lu}+(?!\p{Ll})\d*|\p{Lo}+/gu) ?? [];
  const stems = [...new Set(parts)]
    .filter(({ length }) => length > 1 && length < 40)
    .map((part) => stem(part.toLowerCase()));
  return [...new Set(stems)].filter((word) => !EMPTY_WORDS.has(word));
}

/** The identifiers of several words in a text, which are far rarer than their parts. */
export function compoundsOf(identifiers: string[]): string[] {
  const compounds = identifiers.filter((name) => /[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^_]_[^_]/.test(name));
  return [...new Set(compounds.map((name) => name.toLowerCase()))];
}

export function identifiersOf(text: string): string[] {
  return [...new Set(text.match(/\b[A-Za-z_]\w{2,60}\b/g))];
}

/** A part of a string keeps the whole in memory, and a copy does not. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

export const fileNameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
export const fileStemOf = (path: string): string => fileNameOf(path).replace(/(?<=.)\.[^.]*$/, "");
