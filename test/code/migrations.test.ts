import { expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

const files = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, `-- ${path}\n`]));
const clash = (symbol?: string) => (symbol ? [`high migration_clash ${symbol}`] : []);

test.each([
  ["padding", ["db/1_a.sql"], ["db/02_b.sql"], ["db/002_c.sql"], "002"],
  ["Flyway", ["sql/V1__a.sql"], ["sql/V1.2__b.sql", "sql/U1.2__drop.sql"], ["sql/V1_2__c.sql"], "1_2"],
  ["Flyway minors", ["sql/V1__a.sql"], ["sql/V1_1__b.sql"], ["sql/V1_2__c.sql"], undefined],
  ["Rails", [], ["db/migrate/20240102030405_b.rb"], ["db/migrate/20240102030405_c.rb"], "20240102030405"],
  ["timestamps", [], ["migrations/2024_01_02_1000_b.sql"], ["migrations/2024_01_02_1100_c.sql"], undefined],
  ["a folder each", [], ["migrations/2_b/up.sql"], ["migrations/2_c/up.sql"], "2"],
  ["variants", [], ["db/2_b.postgres.up.sql"], ["db/2_b.sqlite.up.sql", "db/2_b.down.sql"], undefined],
  ["repeats by design", ["db/1_a.sql", "db/1_z.sql"], ["db/2_b.sql"], ["db/2_c.sql"], undefined],
  ["siblings that repeat", ["db/7/1_a.sql", "db/7/1_z.sql"], ["db/8/1_b.sql"], ["db/8/1_c.sql"], undefined],
  ["documents", [], ["docs/2-b.md", "queries/2_b.sql"], ["docs/2-c.md", "queries/2_c.sql"], undefined],
])("numbers: %s", async (_, base, a, b, symbol) => {
  expect(await breaksOf({ base: files("README", ...base), a: files(...a), b: files(...b) })).toEqual(clash(symbol));
});

test("a number that one side gave up is free", async () => {
  const a = { "db/2_a.sql": null, "db/3_a.sql": "-- db/2_a.sql\n" };
  expect(await breaksOf({ base: files("db/2_a.sql"), a, b: files("db/2_b.sql") })).toEqual([]);
});

test("up and down pairs give one finding with both sides' files", async () => {
  const [a, b] = ["b", "c"].map((name) => files(`db/2_${name}.up.sql`, `db/2_${name}.down.sql`));
  const { findings } = await analyse({ base: files("README"), a, b });
  expect(findings.map((finding) => finding.files)).toEqual([["db/2_b.up.sql", "db/2_c.up.sql"]]);
});

const django = (name: string, parents: string[], more = "") => ({
  [`shop/migrations/${name}.py`]: `class Migration:\n    dependencies = [\n        ("auth", "0001_a"),\n${parents
    .map((parent) => `        ("store", "${parent}"),\n`)
    .join("")}    ]\n    ${more}\n`,
});
const squash = django("0001_squashed", [], 'replaces = [("store", "0001_a"), ("store", "0002_b")]');

test.each([
  ["one number", django("0003_c", ["0002_b"]), django("0003_d", ["0002_b"]), "0003"],
  ["two numbers", django("0003_c", ["0002_b"]), django("0004_d", ["0002_b"]), "0002_b"],
  ["a squash", squash, django("0003_d", ["0002_b"]), undefined],
])("Django: %s", async (_, a, b, symbol) => {
  const base = { ...django("0001_a", []), ...django("0002_b", ["0001_a"]) };
  expect(await breaksOf({ base, a, b })).toEqual(clash(symbol));
});

const alembic = (id: string, down: string, labels = "None") => ({
  [`db/versions/${id}_x.py`]: `"""\ndown_revision = "old"\n"""\nrevision: str = "${id}"\ndown_revision: str | None = ${down}\nbranch_labels = ${labels}\n`,
});

test.each([
  ["one parent", alembic("dd", '"bb"'), alembic("ee", '"bb"'), "bb"],
  ["two merges", alembic("dd", '(\n  "bb",\n  "cc",\n)'), alembic("ee", '("bb", "cc")'), "bb"],
  ["separate heads", alembic("dd", '"bb"'), alembic("ee", '"cc"'), undefined],
  ["a labelled branch", alembic("dd", '"bb"', '("audit",)'), alembic("ee", '"bb"'), undefined],
])("Alembic: %s", async (_, a, b, symbol) => {
  const base = { ...alembic("aa", "None"), ...alembic("bb", '"aa"'), ...alembic("cc", '"aa"') };
  expect(await breaksOf({ base, a, b })).toEqual(clash(symbol));
});
