import { folderOf, nameOf, type Snapshot } from "../analysis/snapshot.js";
import { mayBeMigration } from "../languages/registry.js";

/** A file of a migration that is ordered by the number in its name. */
export interface NumberedMigration {
  path: string;
  /** The folder in which a number may be taken once. */
  folder: string;
  /** The same however it is padded. */
  number: string;
  written: string;
  /** The same for every direction and dialect of one migration. */
  title: string;
  undoes: boolean;
}

const SQL = /\.(sql|cql|psql|pgsql|ddl)(\.\w+)?$/i;
const NOT_RUN = /(\.(test|spec|d)\.\w+|\.(md|txt|bak|orig|snap|out))$/;
const MIGRATIONS = /(^|[/_.-])(migrat(e|ions?)|flyway|goose)([/_.-]|$)/i;
const SHOWN_ONLY = /(^|\/)(docs?|adrs?|examples?|samples?|tutorials?|testdata|(__)?fixtures(__)?)(\/|$)/i;
const OTHER_SQL = /(^|[/_.-])(tests?|quer(y|ies)|reports?|seeds?|models|analy[a-z]+|bench[a-z]*|init(db)?)([/_.-]|$)/i;

const SCHEMA =
  /(^|[/_.-])(db|database|sql|schemas?|ddl|deltas?|patch(es)?|upgrades?|updates|change(log|set)s?|versions|evolutions)([/_.-]|$)/i;

const FLYWAY = /^[VU](\d+(?:[._]\d+)*)(?:__(.*))?$/;
/** A date, with any time or counter after it, is one number. */
const PLAIN = /^v?((?:19|20)\d\d(?:\d{4})?(?:[_T-]\d+)+|\d+(?:\.\d+)*)(?:[_.-](.*))?$/;
const VARIANT =
  /^(up|down|do|undo|rollback|revert|sql|pg|postgres(ql)?|mysql|mariadb|sqlite3?|mssql|sqlserver|oracle|cockroach(db)?|h2)$/;

function parseName(stem: string): Omit<NumberedMigration, "path" | "folder"> | undefined {
  const flyway = FLYWAY.exec(stem);
  const [, written, rest = ""] = flyway ?? PLAIN.exec(stem) ?? [];
  if (written === undefined) return undefined;
  const parts = written.split(/\D/).map((part) => part.replace(/^0+(?=\d)/, ""));
  while (flyway && parts.length > 1 && parts.at(-1) === "0") parts.pop();
  const words = rest.toLowerCase().split(/[\s_.-]+/);
  return {
    number: parts.join("."),
    written,
    title: words.filter((word) => !VARIANT.test(word)).join("_"),
    undoes: stem.startsWith("U") || /\.(down|undo|rollback)(\.|$)/i.test(stem),
  };
}

function isMigration(folder: string, name: string): boolean {
  if (NOT_RUN.test(name) || SHOWN_ONLY.test(folder)) return false;
  if (MIGRATIONS.test(folder)) return SQL.test(name) || mayBeMigration(name) || /\.(up|down)\.\w+$/.test(name);
  return (
    SQL.test(name) &&
    (/^[VU][\d._]+__|\.(up|down)\./.test(name) || (SCHEMA.test(folder) && !OTHER_SQL.test(nameOf(folder))))
  );
}

export function numberedOf(path: string): NumberedMigration | undefined {
  const [folder, name] = [folderOf(path), nameOf(path)];
  const own = parseName(name.replace(/\.\w+$/, ""));
  if (own) return isMigration(folder, name) ? { ...own, path, folder } : undefined;
  // Some tools give each migration a folder. Prisma's `migration.sql` goes by that folder's whole name, so it cannot clash.
  const outer = /^(up|down)\.sql$/.test(name) && isMigration(folder, name) && parseName(nameOf(folder));
  return outer ? { ...outer, path, folder: folderOf(folder), undoes: name === "down.sql" } : undefined;
}

/** The titles under each folder and number, in and below `folder`. */
function titlesBelow(snapshot: Snapshot, folder: string, wanted: (each: string) => boolean): Map<string, Set<string>> {
  const titles = new Map<string, Set<string>>();
  for (const file of snapshot.filesBelow(folder).flatMap((path) => numberedOf(path) ?? [])) {
    if (file.undoes || !wanted(file.folder)) continue;
    titles.set(slotOf(file), (titles.get(slotOf(file)) ?? new Set<string>()).add(file.title));
  }
  return titles;
}

export const slotOf = ({ folder, number }: NumberedMigration): string => `${folder}\0${number}`;

/** Whether a side alone gives the file's number to no other migration, in a folder where numbers are meant to be unique. */
export function holdsAlone(side: Snapshot, file: NumberedMigration): boolean {
  // A folder for each schema version is young and small, so its siblings show the custom.
  const versioned = /^v?\d[\d.]*$/.test(nameOf(file.folder));
  const root = versioned ? folderOf(file.folder) : file.folder;
  const titles = titlesBelow(side, root, (folder) => (versioned ? folderOf(folder) : folder) === root);
  const repeats = [...titles.values()].filter(({ size }) => size > 1).length;
  // One repeat in a long history is an accident.
  const byDesign = repeats > 1 || (repeats === 1 && titles.size <= 10);
  return !byDesign && titles.get(slotOf(file))?.size === 1;
}

/** The number after every one that these trees have in the file's folder, as wide as its own. Undefined unless that is a plain count. */
export function nextFreeNumber({ folder, written }: NumberedMigration, trees: Snapshot[]): string | undefined {
  if (!/^\d+$/.test(written)) return undefined;
  const files = trees.flatMap((tree) => tree.filesBelow(folder)).flatMap((path) => numberedOf(path) ?? []);
  const taken = files.filter((file) => file.folder === folder).map(({ number }) => BigInt(number.split(".")[0] ?? 0));
  const [last = 0n] = taken.sort((a, b) => Number(b - a));
  return String(last + 1n).padStart(written.length, "0");
}

/** Where a migration's file goes when it gets another number: the file itself, or its own folder. */
export function renumbered({ path, folder, written }: NumberedMigration, number: string): [from: string, to: string] {
  const prefix = folder ? `${folder}/` : "";
  const [name = ""] = path.slice(prefix.length).split("/");
  return [prefix + name, prefix + name.replace(written, number)];
}

/** A file that takes a database forward, and whose steps can be read. */
export interface MigrationScript {
  path: string;
  /** Equal for the scripts that run on one database. */
  series: string;
  number: string;
  /** Its tool goes by the number alone. */
  isNumbered: boolean;
}

const READABLE = /\.(sql|cql|psql|pgsql|ddl|rb|php|[cm]?[jt]s)$/i;
const DIALECT = /[._-](pg|postgres(?:ql)?|mysql|mariadb|sqlite3?|mssql|sqlserver|oracle|cockroach(?:db)?|h2)(?=\.)/i;

export function scriptOf(path: string): MigrationScript | undefined {
  if (!/\d/.test(path) || !READABLE.test(path)) return undefined;
  const [folder, name] = [folderOf(path), nameOf(path)];
  const numbered = numberedOf(path);
  const inFolder = name === "migration.sql" && !SHOWN_ONLY.test(folder) && parseName(nameOf(folder));
  const own = !SHOWN_ONLY.test(folder) && /(^|\/)drizzle$/.test(folder) && SQL.test(name) && parseName(name);
  const script = numbered ?? (inFolder ? { ...inFolder, folder: folderOf(folder) } : own && { ...own, folder });
  if (!script || script.undoes || /[_-](down|rollback)\.\w+$/.test(name)) return undefined;
  return {
    path,
    series: `${script.folder}\0${DIALECT.exec(name)?.[1] ?? ""}`,
    number: script.number,
    isNumbered: !!numbered,
  };
}
