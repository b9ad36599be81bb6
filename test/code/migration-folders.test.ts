import { expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";

test.each([
  ["exercises/05_joins.sql", "exercises/05_views.sql", 0],
  ["prisma/migrations/20240101_a/migration.sql", "prisma/migrations/20240101_b/migration.sql", 0],
  ["services/reports/db/002_a.sql", "services/reports/db/002_b.sql", 1],
  ["migrations/002_users.sql", "migrations/2_users.sql", 1],
])("%s and %s give %i migration clashes", async (one, two, count) => {
  expect(await breaksOf({ base: { "a.txt": "" }, a: { [one]: "select 1;" }, b: { [two]: "select 2;" } })).toHaveLength(
    count,
  );
});
