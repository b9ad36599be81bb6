import { expect, test } from "vitest";
import { whitespaceOnly } from "../../../src/judge/edits/whitespace.js";
import { orThrow } from "../../../src/model/errors.js";
import { TestRepo } from "../../support/repo.js";
import { withEngine } from "./support.js";

// The answer, then the base, ours and theirs.
const CONFLICTS = {
  "spacing.ts": [true, "f(a,b);\n", "f(a, b);\n", "f(a,c);\n"],
  "spacing-twin.ts": [false, "f(a,b);\n", "f(z, b);\n", "f(a,c);\n"],
  "wrapping.ts": [true, "f(a, b);\ng();\nh();\n", "f(\n  a,\n  b\n);\ng();\ni();\n", "f(a, c);\ng();\nh();\n"],
  "same-edit.ts": [true, "a;\nb;\nc;\n", "x=1;\nb;\nc;\n", "x = 1;\nb;\nd;\n"],
  "neighbours.ts": [false, "a;\nb;\n", "x;\n  b;\n", "a;\ny;\n"],
  "insertions.ts": [false, "a;\nb;\n", "a;\nx;\n b;\n", "a;\ny;\nb;\n"],
  "crlf.py": [true, "a = 1\nb = 2\n", "a = 1\r\nb = 2\r\n", "a = 1\nb = 3\n"],
  "indented.ts": [true, "a;\nb;\n", "a;\n  b;\n", "a;\nc;\n"],
  "indented.py": [false, "if a:\n  b\nc\n", "if a:\n  b\n  c\n", "if a:\n  b\nd\n"],
  "string.ts": [false, 'f("a b");\n', 'f("a  b");\n', 'g("a b");\n'],
  "added.ts": [true, null, "f(a);\n", "f( a );\n"],
  "added-twin.ts": [false, null, "f(a);\n", "f(b);\n"],
  "deleted.ts": [false, "keep(this);\n", "keep( this );\n", null],
  "binary.dat": [false, "\0a\n", "\0 a\n", "\0b\n"],
};

test("tells which of git's conflicts are of white space alone", async () => {
  const column = (index) => Object.entries(CONFLICTS).map(([path, row]) => [path, row[index]]);
  const repo = TestRepo.create(Object.fromEntries(column(1).filter(([, text]) => text !== null)));
  const [ours, theirs] = [2, 3].map((side) => repo.branch(`side${side}`, Object.fromEntries(column(side))));
  const answers = await withEngine(repo, async (engine) => {
    const [base, topic] = (await engine.objects.commits([ours, theirs])).map(orThrow);
    const { conflicts } = orThrow((await engine.projector.land(base, [topic]))[0]).merge;
    return (await whitespaceOnly(engine, conflicts)).map((answer, index) => [conflicts[index].path, answer]);
  });
  expect(Object.fromEntries(answers)).toEqual(Object.fromEntries(column(0)));
});
