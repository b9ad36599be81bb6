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

const SCRIPT = /^(.*\/V?)(\d+)(_+)[^/.]*((?:\.up|\/migration|\/up)?\.sql)$/;
const QUOTED = '([\\w."`]+)';
const ADDS_COLUMN = new RegExp(`^ALTER TABLE ${QUOTED}\\s+ADD COLUMN\\s+(?!IF )${QUOTED}[^;]*;`, "gim");
const CREATES_TABLE = new RegExp(`^CREATE TABLE (?!IF )${QUOTED}[^;]*;`, "gim");

/** For each real statement that `pattern` finds, two new migrations, one after the other, that hold what `write` gives. */
const statements =
  (pattern, write) =>
  ({ files }) => {
    const scripts = files.flatMap(({ path, text }) => (SCRIPT.test(path) ? [[text, ...SCRIPT.exec(path)]] : []));
    return scripts.flatMap(([text, path, start, written, gap, end]) => {
      const last = Math.max(...scripts.filter((each) => each[2] === start).map((each) => Number(each[3])));
      return Array.from(text.matchAll(pattern), (found) => {
        const [a, b] = write(...found).map((sql, side) => {
          const number = String(last + 1 + side).padStart(written.length, "0");
          return [{ path: `${start}${number}${gap}planted${side}${end}`, text: `${sql}\n` }];
        });
        return [() => ({ about: `${found.slice(1).join(".")} of ${path}`, usedIn: b[0].path, a, b })];
      });
    });
  };

const clash = (plants) => ({ rule: "migration_clash", targets: plants });
const twice = (sql) => [sql, sql];
const indexed = (table, column) => `CREATE INDEX planted ON ${table} (${column});`;

export const migrations = {
  reads: (path) => /(^|\/)(migrations?|versions)\/([^/]+\.py|([^/]+\/)?[^/]+\.sql)$/.test(path),
  kinds: {
    migration_clash: clash(targets),
    column_twice: clash(statements(ADDS_COLUMN, twice)),
    table_twice: clash(statements(CREATES_TABLE, twice)),
    dropped_column: clash(
      statements(ADDS_COLUMN, (_, table, column) => [
        `ALTER TABLE ${table} DROP COLUMN ${column};`,
        indexed(table, column),
      ]),
    ),
    renamed_table: clash(statements(ADDS_COLUMN, (sql, table) => [`ALTER TABLE ${table} RENAME TO planted;`, sql])),
  },
};
