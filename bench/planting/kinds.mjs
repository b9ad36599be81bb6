import { posix } from "node:path";

/** Past this, a rename is no ordinary change. */
const MAX_RENAMED_FILES = 40;

/** A name of several words is unlikely to be also a built-in's or a library's. */
const isDistinctive = (name) => /[a-z\d](_[a-z]|[A-Z])/.test(name);

const stemOf = (path) => posix.basename(path).replace(/\..*/, "");
const lineStart = ({ text }, at) => (at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1);
const indentAt = (file, at) => /^[ \t]*/.exec(file.text.slice(lineStart(file, at), at))[0];
const startsLine = (file, at) => lineStart(file, at) + indentAt(file, at).length === at;
const placeOf = ({ path, text }, at) => `${path}:${text.slice(0, at).split("\n").length}`;
const importsName = (file, name) => file.imports.some(({ names }) => names.includes(name));

/** Puts whole lines above the one that holds `at`, with its indentation. */
function linesAbove(file, at, lines) {
  return { file, from: lineStart(file, at), text: lines.map((line) => `${indentAt(file, at)}${line}\n`).join("") };
}

/** The uses that `usesOf` lists in each file, by name. */
function indexed({ files }, usesOf) {
  const index = new Map();
  for (const file of files) {
    for (const [name, use] of usesOf(file)) {
      if (!index.has(name)) index.set(name, []);
      index.get(name).push({ user: file, use });
    }
  }
  return (name) => index.get(name) ?? [];
}

/** Those whose name nothing else in the repository defines. */
function uniqueDefinitions({ files, isUnique }, kinds) {
  return files.flatMap((file) =>
    file.definitions
      .filter(({ name, kind }) => kinds.includes(kind) && isUnique(name) && isDistinctive(name))
      .map((definition) => ({ file, definition })),
  );
}

/** Side B repeats a real statement. The base gets comments between the two, so that side A may edit the original. */
function repeatedCall({ comment, snippets }, file, { at, statement: { from, to } }) {
  const lineEnd = `${file.text.slice(0, to)}\n`.indexOf("\n", at);
  if (!startsLine(file, from) || /[\\\r]/.test(file.text[lineEnd - 1])) return undefined;
  const copy = `${file.text.slice(from, lineEnd)} ${comment} planted${file.text.slice(lineEnd, to)}`;
  const spacer = ["one", "two", "three"].map((word) => `${comment} spacer ${word}`);
  return {
    about: `${placeOf(file, at)} ${file.text.slice(lineStart(file, at), lineEnd).trim()}`,
    usedIn: file.path,
    base: [linesAbove(file, from, spacer)],
    b: [linesAbove(file, from, snippets.isolated(copy))],
  };
}

/** Side B adds a file, beside a real importer, with the same import. */
function repeatedImport({ comment, snippets }, file, { from, to }) {
  const path = posix.join(posix.dirname(file.path), `planted_user${posix.extname(file.path)}`);
  const statement = file.text.slice(from, to);
  const about = `${placeOf(file, from)} ${statement.replace(/\s+/g, " ").slice(0, 120)}`;
  // Where a file counts only once something declares it, the import goes into a module at the end of this one.
  if (snippets.module)
    return { about, usedIn: file.path, b: [{ file, from: file.text.length, text: snippets.module(statement) }] };
  return {
    about,
    usedIn: path,
    b: [{ path, text: `${statement} ${comment} planted\n` }],
  };
}

function renamed({ files }, name) {
  const word = new RegExp(`(?<![\\w$/])${name.replaceAll("$", "\\$")}(?![\\w$])`, "g");
  const holders = files.filter(({ text }) => text.includes(name));
  if (holders.length > MAX_RENAMED_FILES) return undefined;
  return holders.flatMap((file) =>
    [...file.text.matchAll(word)].map(({ index }) => ({ file, from: index + name.length, text: "Renamed" })),
  );
}

/** `change` gives a function for side A's edits, or nothing when that change would not surely break the call. */
function brokenCalls(kind, change) {
  return (corpus) => {
    const callsOf = indexed(corpus, ({ calls }) => calls.map((call) => [call.name, call]));
    return uniqueDefinitions(corpus, [kind]).map(({ file, definition }) =>
      callsOf(definition.name).flatMap(({ user, use }) => {
        const imported = use.on ? use.on.split(".").at(-1) === stemOf(file.path) : importsName(user, use.name);
        const reaches = kind === "method" ? use.on : imported || (user === file && !use.on);
        // Within the definition, the name may be a library's method that this one overrides or wraps.
        const inside = user === file && use.at > definition.from && use.at < definition.to;
        const sideA = reaches && !inside && change(corpus, file, definition, use);
        if (!sideA) return [];
        return () => {
          const [a, plant] = [sideA(), repeatedCall(corpus.planter, user, use)];
          return a && plant && { ...plant, a, about: `${plant.about} (${placeOf(file, definition.from)})` };
        };
      }),
    );
  };
}

/** A call that also fills optional parameters by position might still fit. */
function addParameter(_corpus, file, { parameters }, { positional }) {
  return positional <= parameters?.required && (() => [{ file, from: parameters.at, text: parameters.text }]);
}

function rename(corpus, _file, { name }) {
  return () => renamed(corpus, name);
}

/** `change` gives side A's edits. With `direct`, only imports that name the definition's own module count. */
function brokenImports(change, { direct }) {
  return (corpus) => {
    const importsOf = indexed(corpus, ({ imports }) => imports.flatMap((use) => use.names.map((name) => [name, use])));
    return uniqueDefinitions(corpus, ["function", "class"]).map(({ file, definition }) =>
      importsOf(definition.name)
        .filter(({ use }) => use.module === stemOf(file.path) || (!direct && file.path.includes(`${use.module}/`)))
        .map(({ user, use }) => () => {
          const a = change(corpus, file, definition);
          const plant = repeatedImport(corpus.planter, user, use);
          return a && { ...plant, a, about: `${plant.about} (${definition.name} in ${file.path})` };
        }),
    );
  };
}

function moveModule(_corpus, file) {
  return [{ file, movedTo: posix.join(posix.dirname(file.path), `moved_${posix.basename(file.path)}`) }];
}

function removedImports({ files, planter }) {
  return files.flatMap((file) =>
    file.imports.map(({ bound, from, to }) => {
      const boundOnce = (name) =>
        !file.bindings.includes(name) && file.imports.filter((other) => other.bound.includes(name)).length === 1;
      const names = bound.filter((name) => isDistinctive(name) && boundOnce(name));
      return file.calls
        .filter(({ name, on }) => names.includes(on ?? name))
        .map((call) => () => {
          const plant = repeatedCall(planter, file, call);
          return plant && { ...plant, a: [{ file, from, to, text: "" }] };
        });
    }),
  );
}

/** The sides add one name, with different bodies, above the first and the last of a scope's definitions. */
function duplicates(scopesOf, snippet) {
  return ({ files, planter }) =>
    files.flatMap((file) =>
      scopesOf(file).map((all) => {
        const places = all.filter((at) => startsLine(file, at));
        const side = (at, value) => [linesAbove(file, at, planter.snippets[snippet](value))];
        const plant = () => ({
          about: placeOf(file, places[0]),
          usedIn: file.path,
          a: side(places[0], 1),
          b: side(places.at(-1), 2),
        });
        return places.length > 1 ? [plant] : [];
      }),
    );
}

const topLevel = ({ definitions }) => [definitions.filter(({ kind }) => kind !== "method").map(({ from }) => from)];
const classBodies = ({ types }) => types.filter(({ contract }) => !contract).map(({ members }) => members);

/** Side A adds a required member, and side B copies a real implementer under a new name. */
function grownContracts(corpus) {
  const implementersOf = indexed(corpus, ({ types }) =>
    types.flatMap((type) => type.implemented.map((name) => [name, type])),
  );
  return corpus.files.flatMap((file) =>
    file.types
      .filter(({ name, contract, members }) => contract && corpus.isUnique(name) && startsLine(file, members[0]))
      .map(({ name, contract, members }) =>
        implementersOf(name)
          .filter(({ user }) => user === file || user.imports.some(({ bound }) => bound.includes(name)))
          .filter(({ use }) => contract.required.every((member) => use.has.includes(member)))
          .map(({ user, use: { from, to, nameAt } }) => () => ({
            about: `${placeOf(user, from)} implements ${name} (${file.path})`,
            usedIn: user.path,
            a: [linesAbove(file, members[0], contract.member)],
            b: [
              {
                file: user,
                from: user.text.length,
                text: `\n${user.text.slice(from, nameAt)}Planted${user.text.slice(nameAt, to)}\n`,
              },
            ],
          })),
      ),
  );
}

/** The entries of the real lists of one node type, where there are enough of them for two sides to merge. */
export function listsOf(root, listType, entryType, line) {
  return root
    .descendantsOfType(listType)
    .map((list) => list.namedChildren.filter(({ type }) => type === entryType))
    .filter((entries) => entries.length > 2)
    .map((entries) => ({ places: entries.map(({ startIndex }) => startIndex), line }));
}

/** The sides add one key, or one number, above the first and the last entry of a list. */
function doubledEntries(which) {
  return ({ files }) =>
    files.flatMap((file) =>
      (file[which] ?? [])
        .filter(({ places }) => places.every((at) => startsLine(file, at)))
        .map(({ places, line }) => [
          () => ({
            about: placeOf(file, places[0]),
            usedIn: file.path,
            a: [linesAbove(file, places[0], [line(1)])],
            b: [linesAbove(file, places.at(-1), [line(2)])],
          }),
        ]),
    );
}

/** Each kind lists its targets, and for each the plants that could be made of it, as functions that may still decline. */
export const KINDS = {
  function_parameter: { rule: "signature_mismatch", targets: brokenCalls("function", addParameter) },
  method_parameter: { rule: "signature_mismatch", targets: brokenCalls("method", addParameter) },
  constructor_parameter: { rule: "signature_mismatch", targets: brokenCalls("class", addParameter) },
  renamed_function: { rule: "missing_symbol", targets: brokenCalls("function", rename) },
  renamed_method: { rule: "missing_symbol", targets: brokenCalls("method", rename) },
  renamed_class: { rule: "missing_symbol", targets: brokenCalls("class", rename) },
  renamed_export: {
    rule: "missing_symbol",
    targets: brokenImports((corpus, _file, { name }) => renamed(corpus, name), { direct: false }),
  },
  moved_module: { rule: "missing_symbol", targets: brokenImports(moveModule, { direct: true }) },
  removed_import: { rule: "missing_symbol", targets: removedImports },
  duplicate_function: { rule: "duplicate_definition", targets: duplicates(topLevel, "function") },
  duplicate_method: { rule: "duplicate_definition", targets: duplicates(classBodies, "method") },
  doubled_entry: { rule: "duplicate_definition", targets: doubledEntries("literals") },
  taken_number: { rule: "number_clash", targets: doubledEntries("enums") },
  grown_interface: { rule: "unimplemented_member", targets: grownContracts },
};
