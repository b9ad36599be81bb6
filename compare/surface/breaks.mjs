// Compares two listings. A named schema is written out wherever it is used, so it may be renamed or inlined.

const pathOf = (word) => word.split(/[!:=@]/)[0];
const parentOf = (path) => path.replace(/(\.[^.]*|\[\])$/, "");
const lineOf = (path) => (parentOf(path) === path ? [] : [path, ...lineOf(parentOf(path))]);

/** The words of each subject, with one more for each path that they imply. */
function parse(listing) {
  const lines = listing.split("\n").filter(Boolean);
  const rows = new Map(
    lines.map((line) => line.split(/:(?: |$)/)).map(([subject, words]) => [subject, words.match(/\S+/g) ?? []]),
  );
  function expand(word, within = []) {
    const [path, name] = word.split("@");
    if (!name) return [word, ...lineOf(pathOf(word))];
    if (within.includes(name)) return lineOf(path);
    return rows.get(`@${name}`).flatMap((inner) => expand(path + inner, [...within, name]));
  }
  const subjects = [...rows].filter(([subject]) => !subject.startsWith("@"));
  return new Map(subjects.map(([subject, words]) => [subject, new Set(words.flatMap((word) => expand(word)))]));
}

function breaksOf(old, now, isInput) {
  function isKept(word) {
    const path = pathOf(word);
    if (now.has(word) || (isInput && word.endsWith("!"))) return true;
    // An enum may become an open set.
    if (word[path.length] === "=" && now.has(`${path}:string`)) return true;
    // What is below a lost field is not listed again.
    const above = word === path ? parentOf(path) : path;
    return above !== "" && !now.has(above);
  }
  const lost = [...old].filter((word) => !isKept(word));
  // A new optional object may have required fields.
  const binds = (word) => parentOf(pathOf(word)) === "" || old.has(parentOf(pathOf(word)));
  const required = isInput ? [...now].filter((word) => word.endsWith("!") && !old.has(word) && binds(word)) : [];
  return [
    ...lost.map((word) => (word.endsWith("!") ? `${pathOf(word)} may now be absent` : `${word} is gone`)),
    ...required.map((word) => `${pathOf(word)} is now required`),
  ];
}

/** Each way in which a user of the `released` listing would be let down by the `current` one. */
export function findBreaks(released, current) {
  const now = parse(current);
  return [...parse(released)].flatMap(([subject, words]) => {
    if (!now.has(subject)) return `${subject}: all is gone`;
    return breaksOf(words, now.get(subject), subject.endsWith(" takes")).map((text) => `${subject}: ${text}`);
  });
}
