/** Where a top-level key may be added, and how one is written. */
const FORMATS = [
  { path: /\.json$/, place: /^( {2}|\t)"[^"\n]+":/gm, line: (value) => `  "planted_limit": ${value},\n` },
  { path: /\.ya?ml$/, place: /^\w[\w-]*:/gm, line: (value) => `planted_limit: ${value}\n`, scope: /^---/m },
  { path: /\.(toml|ini|cfg)$/, place: /^\w[\w-]* ?=/gm, line: (value) => `planted_limit = ${value}\n`, scope: /^\[/m },
  { path: /\.properties$|(^|\/)\.env[\w.]*$/, place: /^\w[\w.-]* ?=/gm, line: (value) => `PLANTED_LIMIT=${value}\n` },
];

const formatOf = (path) => FORMATS.find((format) => format.path.test(path));

/** The sides add one key above two real keys of one scope. Templates are not config files yet. */
function plantsIn(file) {
  const { place, line, scope } = formatOf(file.path);
  if (/^\s*\{[{%]|: \{\{/m.test(file.text) || (file.path.endsWith(".json") && !file.text.startsWith("{"))) return [];
  const places = Array.from(file.text.matchAll(place), ({ index }) => index);
  return places.slice(2).flatMap((second, index) => {
    if (scope?.test(file.text.slice(places[index], second))) return [];
    const [a, b] = [places[index], second].map((from, value) => [{ file, from, text: line(value + 1) }]);
    return () => ({ about: `a key twice in ${file.path}`, usedIn: file.path, a, b });
  });
}

export const settings = {
  reads: (path) => formatOf(path) !== undefined && !/[.-]lock\b/.test(path),
  kinds: { repeated_key: { rule: "config_contradiction", targets: ({ files }) => files.map(plantsIn) } },
};
