import { commitCommand, writeCommand } from "../support/git.mjs";

/*
 * A plant is {about, usedIn, base, a, b}. The last three are lists of edits to the files at HEAD, and both sides have the
 * base's too. An edit is {file, from, to?, text}, {file, movedTo}, or {path, text} for a new file.
 */

const TIME = 1_700_000_000;

function edited(file, edits) {
  // From the end, so that offsets hold. Of two insertions at one place, the later in the list comes out first.
  const ordered = edits.toSorted((x, y) => y.from - x.from || (y.to ?? 0) - (x.to ?? 0));
  return ordered.reduce((all, { from, to = from, text }) => all.slice(0, from) + text + all.slice(to), file.text);
}

function fileCommands(edits) {
  const inPlace = edits.filter(({ from }) => from !== undefined);
  const editsOf = (file) => inPlace.filter((edit) => edit.file === file);
  return [
    ...[...new Set(inPlace.map(({ file }) => file))].map((file) =>
      writeCommand(file.path, edited(file, editsOf(file)), file.mode),
    ),
    ...edits.filter(({ path }) => path).map(({ path, text }) => writeCommand(path, text)),
    ...edits
      .filter(({ movedTo }) => movedTo)
      .map(({ file, movedTo }) => `D ${file.path}\n${writeCommand(movedTo, file.text, file.mode)}`),
  ];
}

/** What `git fast-import` needs to write the branches `NAME/base`, `NAME/a` and `NAME/b`. */
export function plantCommands({ head }, { base = [], a, b }, name) {
  const side = (label, edits) =>
    commitCommand({ branch: `${name}/${label}`, from: ":1", time: TIME, changes: fileCommands([...base, ...edits]) });
  return [
    commitCommand({ branch: `${name}/base`, mark: 1, from: head, time: TIME, changes: fileCommands(base) }),
    side("a", a),
    side("b", b),
  ];
}
