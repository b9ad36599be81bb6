import { describe, expect, test } from "vitest";
import { lines, TestRepo } from "../../support/repo.js";
import { inSequence, overlapsOfSpans, quoted, versionsOf } from "./support.js";

const mine = { 5: "mine" };
const clashes = (overlaps) => overlaps.map(({ path, clash }) => [path, clash]);
const block = (name, body) => `@Test\nvoid ${name}() {\n  ${body};\n}\n`;

// The path, the base, the earlier version, a harmless later version and its clashing twin.
const TWINS = {
  "other lines": ["a.txt", lines(), lines(mine), lines({ ...mine, 6: "next" }), lines({ 5: "yours" })],
  "an adjacent insertion": ["a.txt", lines(), lines(mine), lines({ 5: "up\nmine\ndown" }), lines({ 5: "mine too" })],
  "deleting a neighbour": ["a.txt", "a\nb\n", "a\nmine\nb\n", "mine\nb\n", "a\nb\n"],
  spacing: ["a.ts", "", "f(a,b);\n", "\n  f( a, b );\n\n", "f(a,c);\n"],
  "CRLF and a BOM": ["a.py", "", "x = 1\ny = 2\n", "\ufeffx = 1\r\ny = 2\r\n", "\ufeffx = 1\r\ny = 3\r\n"],
  wrapping: ["a.ts", "", "f(a, b);\n", "f(\n  a,\n  b,\n);\n", "f(\n  a,\n  c,\n);\n"],
  joining: ["a.ts", "f(\na\n);\n", "f(\na,\nb\n);\n", "f(z, b);\n", "f(a, z);\n"],
  "wrapping a comment": ["a.ts", "", "// it's one two\n", "// it's one\n// two\n", "// it's one\ntwo\n"],
  "wrapping prose": ["a.md", "", 'Say "one two" now\n', 'Say "one\ntwo" now\n', 'Say "onetwo" now\n'],
  "space in a string": ["a.ts", "", 's="a b";\n', 's = "a b";\n', 's="a  b";\n'],
  "space in a template": ["a.ts", "", "s=`a\n b`;\n", "s = `a\n b` ;\n", "s=`a\nb`;\n"],
  "escapes in a template": ["a.ts", "", "f(`\\` a\\\\`,b);\n", "f(`\\` a\\\\`, b);\n", "f(`\\`  a\\\\`,b);\n"],
  "space between words": ["a.ts", "", "return x;\n", "return   x;\n", "returnx;\n"],
  "space between arguments": ["a.sh", "", "rm -r /tmp\n", "  rm -r \\\n /tmp\n", "rm -r / tmp\n"],
  "Python indentation": [
    "a.py",
    "if a:\n  b\n",
    "if a:\n  b\n  c(1)\n",
    "if a:\n  b\n  c(\n1)\n",
    "if a:\n  b\nc(1)\n",
  ],
  "a Python tuple": ["a.py", "", "x = (a,)\n", "x = (\n  a,\n)\n", "x = (a)\n"],
  "Makefile indentation": ["Makefile", "a:\n", "a:\n\tcc x\n", "a:\n\tcc  x \n", "a:\n    cc x\n"],
  "reformatting around a real edit": [
    "a.ts",
    "a(1);\nc(3);\n",
    "a(1);\nb(x,y);\nc(3);\n",
    "a( 9 );\nb(\n x,\n y\n);\nc( 8 );\n",
    "a( 1 );\nb(\n x,\n z\n);\nc( 3 );\n",
  ],
  "what the earlier only reformatted": [
    "a.ts",
    "a(1,2);\nb(3);\n",
    "a(\n1,\n2\n);\nb(4);\n",
    "a(\n1,\n7\n);\nb(4);\n",
    "a(\n1,\n2\n);\nb(5);\n",
  ],
  "a comma to append": ["a.ts", "[\na\n]\n", "[\na,\nb\n]\n", "[\na,\nb,\nc\n]\n", "[\na,\nb + 1,\nc\n]\n"],
  "the line that the earlier gave a comma": ["a.ts", "[\na\n]\n", "[\na,\nb\n]\n", "[\nz,\nb\n]\n", "[\na,\nz\n]\n"],
  "a move": ["a.txt", lines(), lines(mine), lines({ 5: "", 15: "line 15\nmine" }), lines({ 5: "", 15: "line 15\nmy" })],
  "a short line that also turns up elsewhere": [
    "a.txt",
    lines(),
    lines({ 5: "return true" }),
    lines({ 5: "return true", 15: "return true" }),
    lines({ 5: "return false", 15: "return true" }),
  ],
  "what the earlier only moved": [
    "a.txt",
    lines(),
    lines({ 2: "mine", 5: "", 15: "line 15\nline 5" }),
    lines({ 2: "mine", 5: "", 15: "line 15\nyours" }),
    lines({ 2: "yours", 5: "", 15: "line 15\nline 5" }),
  ],
  "deleting a neighbour that begins and ends alike": [
    "T.java",
    [block("a", "x"), block("c", "x")].join("\n"),
    [block("a", "x"), block("b", "x"), block("c", "x")].join("\n"),
    block("b", "x"),
    [block("a", "x"), block("b", "y"), block("c", "x")].join("\n"),
  ],
  "config that does not parse": ["a.yml", "a: [\n", "a: [\nb: 1\n", "a: [\nb:   1\nc: 2\n", "a: [\n  b: 1\n"],
};

describe.each(Object.entries(TWINS))("%s", (_, [path, base, earlier, harmless, clashing]) => {
  test("is no clash", async () => {
    expect(await versionsOf(path, base, earlier, harmless)).toMatchObject({ path, clash: false });
  });
  test("has a twin that is", async () => {
    expect(await versionsOf(path, base, earlier, clashing)).toMatchObject({ path, clash: true, keys: [] });
  });
});

test("quotes each side's lines, numbered as in its own commit", async () => {
  const top = { 1: "new\nnew too\nline 1" };
  const overlap = await versionsOf(
    "a.txt",
    lines(),
    lines({ 5: "mine", 6: "mine too", 12: "also" }),
    lines({ ...top, 5: "mine", 6: "mine too", 12: "also" }),
    lines({ ...top, 4: "four", 5: "yours", 6: "yours too", 12: "" }),
  );
  expect(quoted(overlap)).toEqual([
    ["a a.txt:5 mine\nmine too", "b a.txt:7 yours\nyours too"],
    ["a a.txt:12 also", "b a.txt:15 (removed the lines here)"],
  ]);
});

test("lines stay the earlier one's through another's reformatting, but not through a rewrite", async () => {
  expect((await versionsOf("a.ts", "", "f(a);\n", "f(\na\n);\n", "f(\nb\n);\n")).clash).toBe(true);
  expect((await versionsOf("a.ts", "", "f(a);\n", "f(c);\n", "f(b);\n")).clash).toBe(false);
});

test("a later change that starts before the earlier one is judged by what it did after it", async () => {
  const repo = TestRepo.create();
  const [base, first] = [repo.sha("HEAD"), repo.commit({ "a.txt": lines(mine) })];
  const harmless = repo.commit({ "a.txt": lines({ ...mine, 9: "yours" }) });
  const clashing = repo.commit({ "a.txt": lines({ 5: "yours" }) });
  expect(clashes(await overlapsOfSpans(repo, [base, first], [base, harmless]))).toEqual([["a.txt", false]]);
  expect(clashes(await overlapsOfSpans(repo, [base, first], [base, clashing]))).toEqual([["a.txt", true]]);
});

describe("whole files", () => {
  const [base, earlier] = [{ "a.txt": lines() }, { "a.txt": lines(mine) }];
  const rename = (text) => ({ "a.txt": null, "b.txt": text });

  test("a file that only one changed has no entry", async () => {
    expect(await inSequence(base, earlier, { "b.txt": "b\n" })).toEqual([]);
  });

  test("a rename by the later one is followed", async () => {
    expect(clashes(await inSequence(base, earlier, rename(lines(mine))))).toEqual([["a.txt", false]]);
    const [overlap] = await inSequence(base, earlier, rename(lines({ 5: "yours" })));
    expect(quoted(overlap)).toEqual([["a a.txt:5 mine", "b b.txt:5 yours"]]);
  });

  test.each([
    ["by the earlier one", [rename(lines(mine))], "b.txt"],
    ["in between", [earlier, rename(lines(mine))], "a.txt"],
  ])("a rename %s is followed", async (_, commits, path) => {
    const then = async (edits) => clashes(await inSequence(base, ...commits, { "b.txt": lines(edits) }));
    expect(await then({ ...mine, 9: "yours" })).toEqual([[path, false]]);
    expect(await then({ 5: "yours" })).toEqual([[path, true]]);
  });

  test("lines may move to another file, but not change on the way", async () => {
    const helper = (limit) => `function capped(items) {\n  return items.slice(0, ${limit});\n}\n`;
    const move = async (limit) =>
      clashes(await inSequence(base, { "a.txt": lines() + helper(9) }, { ...base, "b.txt": `top\n${helper(limit)}` }));
    expect(await move(9)).toEqual([["a.txt", false]]);
    expect(await move(8)).toEqual([["a.txt", true]]);
  });

  test("lines that the earlier one brought from another file are not its own", async () => {
    const brought = { "a.txt": `${lines()}a line from the other file\n`, "b.txt": "stays\n" };
    const start = { ...base, "b.txt": "stays\na line from the other file\n" };
    expect(clashes(await inSequence(start, brought, base))).toEqual([["a.txt", false]]);
  });

  test("deleting a file clashes with writing in it, and not with reformatting it", async () => {
    const [overlap] = await inSequence(base, earlier, { "a.txt": null });
    expect(quoted(overlap)).toEqual([["a a.txt:5 mine", "b a.txt:0 (deleted this file)"]]);
    expect((await versionsOf("a.txt", lines(), lines({ 5: " line 5" }), null)).clash).toBe(false);
  });

  test("a change of mode is no clash, even of a binary file", async () => {
    const repo = TestRepo.create({ "a.bin": "\0a" });
    const [start, first] = [repo.sha("HEAD"), repo.commit({ "a.bin": "\0b" })];
    repo.git("update-index", "--chmod=+x", "a.bin");
    repo.git("commit", "-qm", "mode");
    expect(clashes(await overlapsOfSpans(repo, [start, first], [first, repo.sha("HEAD")]))).toEqual([["a.bin", false]]);
  });

  test.each([
    ["binary", "\0"],
    ["oversized", "x".repeat(4 * 1024 * 1024)],
  ])("a %s file that both changed is a clash with a remark", async (_, start) => {
    const overlap = await versionsOf("a.dat", `${start}\n`, `${start}\na\n`, `${start}\na\nb\n`);
    expect(overlap.clash).toBe(true);
    expect(overlap.evidence[0][1].text).toContain("binary or too large");
  });
});
