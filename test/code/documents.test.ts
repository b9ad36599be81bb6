import { expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

const files = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, `# ${path}\n`]));
const base = files("docs/adr/0001-sql.md", "rfcs/01-a.md", "rfcs/01-b.md", "text/0999-a.md");

test.each([
  ["docs/adr/0002-cache.md", "docs/adr/0002-mail.md", ["medium number_clash 0002"]],
  ["specs/003-cart/spec.md", "specs/003-login/plan.md", ["medium number_clash 003"]],
  ["docs/ADR-7-cache.md", "docs/ADR-007-mail.md", ["medium number_clash 007"]],
  ["docs/adr/0002-cache.md", "docs/adr/0002-speicher.de.md", []],
  ["docs/adr/0002-cache.md", "docs/adr/0002-cache-appendix.md", []],
  ["docs/adr/0001-notes.md", "docs/adr/0001-figures.md", []],
  ["docs/adr/2026-01-02-cache.md", "docs/adr/2026-01-02-mail.md", []],
  ["changelog.d/0123-fix.md", "changelog.d/0123-feature.md", []],
  ["text/1000-cache.md", "text/1000-mail.md", ["medium number_clash 1000"]],
  ["notes/1000-cache.md", "notes/1000-mail.md", []],
  ["rfcs/02-cache.md", "rfcs/02-mail.md", []],
  ["docs/adr/0000-cache.md", "docs/adr/0000-mail.md", []],
  ["docs/guide/02-install.md", "docs/guide/02-upgrade.md", []],
])("%s against %s", async (one, two, expected) => {
  expect(await breaksOf({ base, a: files(one), b: files(two) })).toEqual(expected);
});

test("each side is told how to move its folder to the next free number", async () => {
  const { findings } = await analyse({
    base,
    a: files("specs/003-a/spec.md", "specs/004-c/spec.md"),
    b: files("specs/003-b/spec.md"),
  });
  expect(findings[0].actions.map(({ command }) => command)).toEqual([
    "git add -- specs/003-b && git mv -- specs/003-b specs/005-b",
    "git add -- specs/003-a && git mv -- specs/003-a specs/005-a",
  ]);
});
