import { describe, expect, test } from "vitest";
import { ClaimIndex } from "../../src/tasks/claims/claim-index.js";
import { CLAIM_LIMITS, checkClaim } from "../../src/tasks/claims/limits.js";
import { claimMatcher } from "../../src/tasks/claims/matcher.js";

const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));
const indexOf = (claims: string[][]) => new ClaimIndex(claims.map((files, n) => ({ id: String(n), files })));

test.each<[string, string, string[]]>([
  ["lib/a.ts", "lib/a.ts", ["lib/a.ts"]],
  ["lib/a.ts", "lib/A.ts", []],
  ["lib", "lib/a.ts", ["lib/a.ts"]],
  ["lib", "lib/*.ts", ["lib/*.ts"]],
  ["lib", "{app,lib}/a.ts", ["lib", "{app,lib}/a.ts"]],
  ["lib", "lib/", ["lib"]],
  ["lib/", "library.ts", []],
  ["lib/", "lib/**/*.ts", ["lib/**/*.ts"]],
  ["lib/", "**/*.ts", ["**/*.ts", "lib/"]],
  ["lib/*/", "lib/a.ts", []],
  ["lib/*/", "lib/db/**", ["lib/db/**"]],
  ["NOTES.md", "**/*.ts", []],
  ["**", ".env", [".env"]],
  ["**", "/etc/hosts", []],
  ["**/*.ts", "../other/a.ts", []],
  ["db/order*", "db/*.sql", ["db/*.sql", "db/order*"]],
  ["*.{ts,js}", "*.ts", ["*.ts"]],
  ["lib/{,db}/a.ts", "lib/a.ts", ["lib/a.ts"]],
  [".?", "?.", []],
  ["?.md", "😀.md", ["😀.md"]],
  ["pages/[slug]/*", "pages/s/a.ts", []],
  ["pages/(x)/[slug]/*", "pages/(x)/[slug]/a.ts", ["pages/(x)/[slug]/a.ts"]],
  ["!a*", "b", []],
  ["{name}/*", "name/a", []],
  ["{name}/*", "{name}/a", ["{name}/a"]],
  ["{a,{b,c}", "{a,c", ["{a,c"]],
])("%s and %s share %j", (a, b, shared) => {
  for (const [first, second] of [
    [a, b],
    [b, a],
  ]) {
    expect(indexOf([[first], [second]]).pairs(1).pairs[0]?.shared_files ?? []).toEqual(shared);
    expect(
      indexOf([[first]])
        .against([second])
        .get("0") ?? [],
    ).toEqual(shared);
  }
});

test("the repository says which plain paths are directories", () => {
  const index = new ClaimIndex([{ id: "a", files: ["lib", "Makefile"] }], (path) => path === "lib");
  expect([...index.against(["**/*.ts"])]).toEqual([["a", ["**/*.ts", "lib"]]]);
});

test("a candidate shows a path to be a directory for its own check alone", () => {
  const index = indexOf([["lib"]]);
  expect(index.against(["lib/a.ts", "**/*.md"]).get("0")).toEqual(["**/*.md", "lib", "lib/a.ts"]);
  expect(index.against(["**/*.md"]).size).toBe(0);
});

test("real paths are literal, compared as NFC and returned as given", () => {
  const index = indexOf([["menu/th\u00e9.md"], ["lib/a.ts"], ["vendor/"]]);
  expect([...index.covering(["menu/the\u0301.md", "lib/*.ts", "**", "vendor"])]).toEqual([
    ["0", ["menu/the\u0301.md"]],
    ["2", ["vendor"]],
  ]);
});

describe("at scale", { timeout: 60_000 }, () => {
  test("50,000 tasks on one file give the first pairs", () => {
    const { pairs, truncated } = indexOf(times(50_000, () => ["go.sum"])).pairs(3);
    expect([pairs.map((pair) => `${pair.task_a} ${pair.task_b}`), truncated]).toEqual([["0 1", "0 10", "0 100"], true]);
  });

  test.each(["pkg#/**/*.ts", "**/file#.ts", "**/file#_*", "src/*/part#/*", "src/*_#.go"])(
    "10,000 globs like %s are searched within the limit on work",
    (shape) => {
      const index = indexOf(times(10_000, (n) => [shape.replace("#", String(n)), `docs/page${n}.md`]));
      expect(index.pairs(10)).toEqual({ pairs: [], truncated: false });
    },
  );

  test("the list is cut when its shared files pass their limit", () => {
    const files = times(5000, (n) => `lib/${n}.ts`);
    const { pairs, truncated } = indexOf(times(20, () => files)).pairs(10_000);
    expect([pairs.length, truncated]).toEqual([CLAIM_LIMITS.sharedFiles / files.length, true]);
  });

  test("globs that no key tells apart end at the limit on work, and say so", () => {
    const globs = times(3000, (n) => `*${"c".repeat(100)}*b${n}*`);
    const files = times(3000, (n) => `${"c".repeat(200)}${n}`);
    expect(indexOf([globs, files]).pairs(10)).toEqual({ pairs: [], truncated: true });
    expect(() => indexOf([globs]).against(files)).toThrow(/too many comparisons/);
  });

  test("globs that make a regular expression backtrack are answered", () => {
    expect(claimMatcher([`${"*a".repeat(400)}*b*`])("a".repeat(1000))).toBe(false);
    expect(claimMatcher([`${"**/a/".repeat(150)}b/**`])(`${"a/".repeat(500)}c`)).toBe(false);
  });
});

describe("braces past the limit", () => {
  test.each(["{a,b}".repeat(9), "{a,b}".repeat(2000), `${"{a,".repeat(5000)}b${"}".repeat(5000)}`])(
    "are refused, and otherwise cover their leading directory (%#)",
    (braces) => {
      expect(checkClaim(["a.ts", `lib/${braces}`])).toMatch(/braces of 'lib\/.* more than 256 patterns/);
      expect(["lib/z", "app/z"].map(claimMatcher([`lib/${braces}`]))).toEqual([true, false]);
    },
  );

  test("the limit counts patterns and characters", () => {
    expect(checkClaim(["{a,b}".repeat(8), "{x}".repeat(300)])).toBeUndefined();
    expect(checkClaim(["{a,b}".repeat(8) + "x".repeat(100)])).toMatch(/8192 characters/);
  });

  test("an index widens the globs that come after its allowance", () => {
    const index = indexOf(times(500, (n) => [`p${n}/${"{a,b}".repeat(8)}`]));
    expect([...index.covering(["p0/z", "p0/aaaaaaaa", "p99/z"])]).toEqual([
      ["0", ["p0/aaaaaaaa"]],
      ["99", ["p99/z"]],
    ]);
  });
});
