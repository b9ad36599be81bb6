import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";

test("the language on the page finds breaks once it is listed", async ({ onTestFinished }) => {
  const page = readFileSync(new URL("../../docs/contributing.md", import.meta.url), "utf8");
  const folder = mkdtempSync(join(tmpdir(), "language-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "bash.ts"), /```ts\n(.*?)```/s.exec(page)[1]);
  const { bash } = await import(join(folder, "bash.ts"));
  vi.doMock("../../src/code/languages/light/index.js", async (original) => ({
    LIGHT_LANGUAGES: [...(await original()).LIGHT_LANGUAGES, bash],
  }));
  const { breaksOf } = await import("../support/logical.js");

  const [greet, rest, clean] = ["greet() { echo hi; }\n", "one() { :; }\ntwo() { :; }\n", "clean() { :; }\n"];
  const found = await breaksOf({
    base: { "lib.sh": greet + rest },
    a: { "lib.sh": `${clean}welcome() { echo hi; }\n${rest}` },
    b: { "lib.sh": greet + rest + clean, "run.sh": ". ./lib.sh\ngreet\nls\n" },
  });
  expect(found).toEqual(["medium duplicate_definition clean", "medium missing_symbol greet"]);
});
