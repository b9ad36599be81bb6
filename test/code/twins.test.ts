import { describe, expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

const slug = (name, text = "text", clean = "clean") => `export function ${name}(${text}: string): string {
  const ${clean} = ${text}.trim().toLowerCase().normalize("NFKD");
  if (${clean}.length === 0) throw new Error("there is no ${text} to use");
  return ${clean}.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
}
`;
const retry = (name, call = "call") => `import time


def ${name}(${call}, attempts=3):
    """Tries ${name} again."""
    for attempt in range(attempts):
        try:
            return ${call}()
        except OSError:
            time.sleep(2 ** attempt)
    raise TimeoutError("gave up")
`;
const fetcher = (thing) => `export async function get${thing}(id: string) {
  const response = await fetch(base + "/${thing}/" + encodeURIComponent(id), { headers: { accept: "json" } });
  if (!response.ok) throw new Error(response.statusText);
  return (await response.json()) as ${thing};
}
`;
const base = { "README.md": "shop\n" };

describe("duplicate work", () => {
  test("is one function under two names, whatever its variables and messages", async () => {
    const { findings } = await analyse({
      base,
      a: { "src/text.ts": slug("slugify") },
      b: { "lib/url.ts": slug("toSlug", "title", "plain") },
    });
    expect(findings).toMatchObject([
      {
        rule: "duplicate_work",
        severity: "medium",
        files: ["lib/url.ts", "src/text.ts"],
        description: "b adds toSlug at lib/url.ts:1, and a adds nearly the same code as slugify in src/text.ts",
      },
    ]);
  });

  test.each([
    ["one name in two folders", { "a/util.py": retry("retry") }, { "b/util.py": retry("retry") }, "retry"],
    ["Python", { "net.py": retry("retry") }, { "jobs.py": retry("with_backoff", "job") }, "retry"],
    [
      "one more step",
      { "a.ts": slug("one") },
      { "b.ts": slug("two").replace('""));', '""));').replace('/g, "");', '/g, "").slice(0, 80);') },
      "one",
    ],
  ])("%s", async (_name, a, b, symbol) => {
    expect(await breaksOf({ base, a, b })).toEqual([`medium duplicate_work ${symbol}`]);
  });

  test("is found against a base that has moved far", async () => {
    const many = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`m${n}.ts`, `export const m${n} = ${n};\n`]));
    const example = { base, a: { ...many, "a.ts": slug("one") }, b: { "b.ts": slug("two") } };
    expect(await breaksOf(example)).toEqual(["medium duplicate_work one"]);
  });

  test.each([
    ["two that follow one pattern", { base, a: { "a.ts": fetcher("User") }, b: { "b.ts": fetcher("Order") } }],
    ["the very same addition", { base, a: { "a.ts": slug("one") }, b: { "a.ts": slug("one"), "c.md": "c\n" } }],
    ["tests", { base, a: { "a.test.ts": slug("one") }, b: { "test/b.ts": slug("two") } }],
    [
      "short functions",
      {
        base,
        a: { "a.ts": "export const one = (n) => n + 1;\n" },
        b: { "b.ts": "export const two = (n) => n + 1;\n" },
      },
    ],
    [
      "a function that only moves",
      { base: { "old.ts": slug("one") }, a: { "old.ts": null, "a.ts": slug("one") }, b: { "b.ts": slug("two") } },
    ],
  ])("is not %s", async (_name, example) => {
    expect(await breaksOf(example)).toEqual([]);
  });
});
