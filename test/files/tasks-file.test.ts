import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const rows = (...ids: string[]) => ids.map((id) => `{"id": "${id}", "status": "doing", "files": "a.ts"}\n`).join("");

async function follow(content?: string | Buffer) {
  const file = join(tempDir(), "tasks.jsonl");
  if (content) writeFileSync(file, content);
  const service = await startService(undefined, { args: ["--tasks-file", file] });
  const state = async () => {
    const { items, warnings } = (await service.get("/tasks")).body;
    return { ids: items.map((task) => task.id), warnings: warnings.map((warning) => warning.message) };
  };
  const reaches = (ids: string[], ...warnings: string[]) =>
    eventually(async () =>
      expect(await state()).toEqual({ ids, warnings: warnings.map((text) => expect.stringContaining(text)) }),
    );
  return { file, service, state, reaches };
}

test("the file is read before the first answer, and then followed", async () => {
  const { file, state, reaches } = await follow(Buffer.from(`\ufeff${rows("a", "b")}`, "utf16le"));
  expect(await state()).toEqual({ ids: ["a", "b"], warnings: [] });
  writeFileSync(file, `${rows("c")}{"id": "a "quoted" word"}`);
  await eventually(async () => expect((await state()).ids).toEqual(["c"]));
  writeFileSync(file, "[]");
  await reaches([]);
});

test("a file that cannot be used leaves the last good set, with a warning", async () => {
  const { file, service, reaches } = await follow(rows("a"));
  const faults = [
    [rows("b", "c").slice(0, -9), "cut short in its last line"],
    ["", "empty"],
    [`[\n${rows("b")}`, "the JSON is cut short"],
  ];
  for (const [content, cause] of faults) {
    writeFileSync(file, content);
    await reaches(["a"], cause);
  }
  rmSync(file);
  await reaches(["a"], "missing");
  expect(service.logs.filter((line) => line.level === "warn" && line.file === file)).toHaveLength(4);
  writeFileSync(file, rows("a"));
  await reaches(["a"]);
});

test("a file may appear after start-up, and never rest", async () => {
  const { file, state } = await follow();
  expect((await state()).warnings).toEqual([expect.stringContaining("missing")]);
  let version = 0;
  const writer = setInterval(() => writeFileSync(file, rows(`v${version++}`)), 150);
  onTestFinished(() => clearInterval(writer));
  await eventually(async () => expect((await state()).ids).toHaveLength(1));
});
