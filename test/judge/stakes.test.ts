import { expect, test } from "vitest";
import { compareAll } from "../../src/judge/compare-all.js";
import { Analysers } from "../../src/judge/names/analysers.js";
import { inquiryOf, openRepository, partiesOf } from "../support/engine.js";
import { TestRepo } from "../support/repo.js";

/** What the matrix says of two branches: each finding as `rule symbol`, and the code of each warning. */
async function between({ base, a, b }) {
  const repo = TestRepo.create(base);
  repo.branch("a", a);
  repo.branch("b", b);
  return (await openRepository(repo)).view(async (view) => {
    const [tip, ...works] = await partiesOf(view, ["main", "a", "b"]);
    const analysers = new Analysers({ logicalTimeoutMs: 60_000, parserThreads: 0 });
    const inquiry = { ...inquiryOf(view, tip, "warn"), analysers };
    const { pairs } = await compareAll(inquiry, works);
    return {
      found: pairs.flatMap(({ findings }) => findings.map(({ rule, symbol }) => `${rule} ${symbol}`)),
      coverage: JSON.stringify(inquiry.inspection.conclude(false).coverage),
    };
  });
}

const functions = (...names) => names.map((name) => `func ${name}() {\n\tprintln("${name}")\n}\n`).join("\n");

test("a Go file that moves to another package loses the names that other work has begun to use in it", async () => {
  const file = (name, call = "") => `package ${name}\n\n${functions("A", "B", "C")}\nfunc D() {\n${call}}\n`;
  const { found } = await between({
    base: {
      "go.mod": "module example.com/app\n",
      "p/x.go": file("p"),
      "p/helper.go": `package p\n\n${functions("helper")}`,
      "q/q.go": `package q\n\n${functions("Q")}`,
    },
    a: { "p/x.go": null, "q/x.go": file("q") },
    b: { "p/x.go": file("p", "\thelper()\n") },
  });
  expect(found).toEqual([expect.stringMatching(/ helper$/)]);
});

test("a constant that one side only moves meets the other side's new value for it", async () => {
  const [one, two, three] = ["one", "two", "three"].map(
    (name) => `def ${name}():\n    a = "${name}"\n    return a\n\n\n`,
  );
  const { found } = await between({
    base: { "settings.py": `TIMEOUT = 1\n${one}${two}${three}` },
    a: { "settings.py": `${one}TIMEOUT = 1\n${two}${three}` },
    b: { "settings.py": `${one}${two}${three}TIMEOUT = 2\n` },
  });
  expect(found).toEqual([expect.stringMatching(/TIMEOUT$/)]);
});

test("settings that only the merge makes unreadable are a gap, though one side left every key on its line", async () => {
  const { coverage } = await between({
    base: { "app.yml": "server:\n  host: a\n\n  # more\n" },
    a: { "app.yml": "server:\n    host: a\n\n  # more\n" },
    b: { "app.yml": "server:\n  host: a\n\n  # more\n  port: 1\n" },
  });
  expect(coverage).toContain("app.yml");
});

test("a required module below one of the workspace is not read from the repository", async () => {
  const { found } = await between({
    base: {
      "go.work": "use (\n\t./app\n\t./lib\n)\n",
      "app/go.mod": "module example.com/app\n\nrequire other.org/lib/sub v1.0.0\n",
      "lib/go.mod": "module other.org/lib\n",
      "lib/sub/go.mod": "module other.org/lib/sub\n",
      "lib/sub/sub.go": `package sub\n\n${functions("Old")}`,
    },
    a: { "lib/sub/sub.go": `package sub\n\n${functions("New")}` },
    b: { "app/use.go": 'package app\n\nimport "other.org/lib/sub"\n\nfunc Use() {\n\tsub.Old()\n}\n' },
  });
  expect(found).toEqual([]);
});
