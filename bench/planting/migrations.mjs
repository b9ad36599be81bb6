import { posix } from "node:path";

const ALEMBIC_ID = /^revision\b.*?["'](\w+)["']/m;
const NUMBER = /^(V?)(\d+)(_+)/;

const byFolder = (files) => [
  ...files.reduce((all, file) => {
    const folder = posix.dirname(file.path);
    return all.set(folder, [...(all.get(folder) ?? []), file]);
  }, new Map()),
];

/** Each side adds a copy of a real migration, which `copy(file, side)` places after the newest one. */
function copies(files, copy) {
  return files.map((file) => [
    () => {
      const [a, b] = ["a", "b"].map((side) => copy(file, side));
      return { about: `two copies of ${file.path}`, usedIn: b.path, a: [a], b: [b] };
    },
  ]);
}

function numbered(folder, all) {
  const files = all.filter(({ path }) => NUMBER.test(posix.basename(path)) && !path.includes(".down."));
  const numberOf = ({ path }) => NUMBER.exec(posix.basename(path))[2];
  const last = files.toSorted((x, y) => numberOf(x) - numberOf(y)).at(-1);
  return copies(files, ({ path, text }, side) => {
    const next = String(Number(numberOf(last)) + 1).padStart(numberOf(last).length, "0");
    const name = posix.basename(path).replace(NUMBER, (_, prefix, _old, gap) => `${prefix}${next}${gap}${side}_`);
    const parent = `dependencies = [("${posix.basename(posix.dirname(folder))}", "${posix.parse(last.path).name}")]`;
    return { path: `${folder}/${name}`, text: text.replace(/dependencies = \[[^\]]*\]/, parent) };
  });
}

function alembic(folder, files) {
  const parents = files.map(({ text }) => /^down_revision\b.*=\s*(\([^)]*\)|.*)/m.exec(text)?.[1]).join();
  const head = files.map(({ text }) => ALEMBIC_ID.exec(text)[1]).find((id) => !parents.includes(id));
  return copies(files, ({ text }, side) => ({
    path: `${folder}/planted_${side}.py`,
    text: text
      .replace(ALEMBIC_ID, (line, id) => line.replace(id, `planted_${side}`))
      .replace(/^(down_revision\b[^=]*=\s*)(\([^)]*\)|.*)/m, `$1"${head}"`),
  }));
}

function targets({ files }) {
  return byFolder(files).flatMap(([folder, all]) => {
    const revisions = all.filter(({ text }) => ALEMBIC_ID.test(text));
    return revisions.length > 0 ? alembic(folder, revisions) : numbered(folder, all);
  });
}

export const migrations = {
  reads: (path) => /(^|\/)(migrations?|versions)\/[^/]+\.(sql|py)$/.test(path),
  kinds: { migration_clash: { rule: "migration_clash", targets } },
};
