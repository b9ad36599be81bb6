import { expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";

const base = { "README.md": "shop\n" };
const clashes = async (a, b) =>
  (await breaksOf({ base, a, b })).map((each) => each.replace("high migration_clash ", ""));

const ADD = "ALTER TABLE cart ADD COLUMN held BOOLEAN;";
const DROP = "ALTER TABLE cart DROP COLUMN held;";
const INDEX = "CREATE INDEX ix ON cart (held DESC);";
const REBUILD = `CREATE TABLE "new_cart" ("id" INTEGER, "key" TEXT, PRIMARY KEY ("id"));
INSERT INTO "new_cart" ("id") SELECT "id" FROM "cart";
DROP TABLE "cart";
ALTER TABLE "new_cart" RENAME TO "cart";`;

test.each([
  [ADD, '\ufeff-- it\'s new\r\nalter table public."cart"\r\n  add note text, add "held" int;\r\n', ["cart.held"]],
  [ADD, "ALTER TABLE cart ADD COLUMN IF NOT EXISTS held BOOLEAN;", []],
  [ADD, `${DROP}\n${ADD}`, []],
  [ADD, `DO $$ BEGIN SELECT 1; ${ADD} END $$;`, []],
  ["CREATE TABLE tag (id INT);", "CREATE TABLE `tag` (id INT);", ["tag"]],
  ["CREATE TABLE t (id INT); DROP TABLE t;", "CREATE TABLE t (id INT); DROP TABLE t;", []],
  ["CREATE TEMP TABLE t (id INT); DROP TABLE t;", "CREATE TEMP TABLE t (id INT); DROP TABLE t;", []],
  [
    "ALTER TABLE cart DROP CONSTRAINT cart_pkey, ADD PRIMARY KEY (id);",
    "ALTER TABLE cart DROP CONSTRAINT cart_pkey;",
    [],
  ],
  [ADD, `UPDATE cart SET note = 'it\\'s';\n${ADD}`, ["cart.held"]],
  [REBUILD, "INSERT INTO log (id, at) SELECT id, CURRENT_TIMESTAMP FROM cart;", []],
  [INDEX, INDEX, ["ix"]],
  [DROP, INDEX, ["cart.held"]],
  [INDEX, DROP, []],
  ["ALTER TABLE cart RENAME COLUMN held TO kept;", "UPDATE cart SET held = now() WHERE id = 1;", ["cart.held"]],
  ["ALTER TABLE cart RENAME TO basket;", "CREATE TABLE line (cart INT REFERENCES cart (id));", ["cart"]],
  [`-- +goose Up\nSELECT 1;\n-- +goose Down\n${DROP}`, INDEX, []],
  [REBUILD, `${ADD} CREATE INDEX k ON cart (key);`, []],
  [REBUILD, REBUILD, []],
  [
    "ALTER TABLE cart RENAME TO old; CREATE TABLE cart (id INT); DROP TABLE old;",
    `${ADD} ALTER TABLE cart RENAME TO old; INSERT INTO log SELECT held FROM old;`,
    [],
  ],
  [ADD, REBUILD, ["cart.held"]],
  [REBUILD, INDEX, ["cart.held"]],
])("`%s`, and then `%s`", async (earlier, later, expected) => {
  const [a, b] = [{ "db/migrations/9_a.sql": earlier }, { "db/migrations/10_b.sql": later }];
  expect(await clashes(b, a)).toEqual(expected);
});

test.each([
  ["prisma/migrations/202601_a/migration.sql", "prisma/migrations/202602_b/migration.sql", ["cart.held"]],
  ["drizzle/0004_a.sql", "drizzle/0005_b.sql", ["cart.held"]],
  ["db/migration/V1.2__a.sql", "db/migration/V1.10__b.sql", ["cart.held"]],
  ["migrations/1_a.up.sql", "migrations/2_b.down.sql", []],
  ["migrations/mysql/1_a.sql", "migrations/postgres/2_b.sql", []],
  ["migrations/1_a.mysql.up.sql", "migrations/2_b.sqlite3.up.sql", []],
])("one column in %s and %s", async (one, two, expected) => {
  expect(await clashes({ [one]: ADD }, { [two]: ADD })).toEqual(expected);
});

test.each([
  ["rb", "def change\n  add_column :cart, :held, :boolean\nend\n"],
  ["js", 'exports.up = (knex) => knex.schema.alterTable("cart", (table) => {\n  table.boolean("held");\n});\n'],
  ["ts", 'async up(runner) {\n  await runner.query(\n    `ALTER TABLE "cart" ADD "held" boolean`,\n  );\n}\n'],
  ["cjs", 'async up(queryInterface) {\n  await queryInterface.addColumn(\n    "cart",\n    "held",\n    {});\n}\n'],
  ["php", "<?php\nSchema::table('cart', function ($table) {\n  $table->boolean('held');\n});\n"],
])("one column in two .%s migrations", async (extension, text) => {
  const [a, b] = ["20260101_a", "20260102_b"].map((name) => ({ [`db/migrate/${name}.${extension}`]: text }));
  expect(await clashes(a, b)).toEqual(["cart.held"]);
});

test.each([
  ["js", 'x = { up: () => {}, down: () => queryInterface.dropTable("log") }', 'knex.schema.table("log")', []],
  ["rb", "add_reference :cart, :user", "add_column :cart, :user_id, :bigint", ["cart.user_id"]],
  ["js", 'knex.schema.withSchema("a").createTable("log")', 'knex.schema.withSchema("b").createTable("log")', []],
  [
    "js",
    'knex.schema\n.withSchema("a")\n.createTable("log")',
    'knex.schema.withSchema("a").createTable("log")',
    ["a.log"],
  ],
])("in .%s, `%s` and `%s`", async (extension, one, two, expected) => {
  const [a, b] = [{ [`db/migrate/20260101_a.${extension}`]: one }, { [`db/migrate/20260102_b.${extension}`]: two }];
  expect(await clashes(a, b)).toEqual(expected);
});
