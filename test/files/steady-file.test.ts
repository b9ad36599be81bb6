import { mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SteadyFile } from "../../src/adapters/files/steady-file.js";
import { tempDir } from "../support/repo.js";

test("every kind of change shows at the second poll that finds it", async () => {
  const dir = tempDir();
  const [path, other] = [join(dir, "file"), join(dir, "other")];
  const file = new SteadyFile(path, 8);
  const shows = async (content: string) => {
    expect(await file.poll()).toBeUndefined();
    expect(String(await file.poll())).toContain(content);
  };

  await shows("missing");
  for (const content of ["one", "two"]) {
    writeFileSync(path, content);
    utimesSync(path, 1, 1);
    await shows(content);
  }
  writeFileSync(other, "renamed");
  renameSync(other, path);
  await shows("renamed");

  rmSync(path);
  symlinkSync(other, path);
  writeFileSync(other, "linked");
  await shows("linked");
  writeFileSync(other, "far too long");
  await shows("over the limit of 8 bytes");
  rmSync(other);
  mkdirSync(other);
  await shows("not a regular file");
});
