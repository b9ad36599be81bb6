import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CompletionsFolder } from "../../src/adapters/files/completions-dir.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const signal = (wp_id: string) => `${JSON.stringify({ wp_id, agent: "ada", files: [`${wp_id}.ts`] })}\n`;

async function serve(repo: TestRepo, dir: string, dataDir?: string) {
  const service = await startService(repo, { args: ["--completions-dir", dir], dataDir });
  const events = async (type: string) => (await service.get(`/history?type=${type}`)).body.items;
  return {
    ...service,
    causes: async () => (await events("signal.rejected")).map(({ data }) => data.cause).sort(),
    scanned: (...ids: string[]) =>
      eventually(async () =>
        expect((await events("scan.completed")).map(({ data }) => data.wp_id).sort()).toEqual(ids),
      ),
  };
}

test("the folder may appear late, and its files may be half-written, grow and be rewritten", async () => {
  const dir = join(tempDir(), "done");
  const service = await serve(TestRepo.create(), dir);
  await eventually(() => expect(service.logs.filter((line) => line.dir === dir)).toMatchObject([{ level: "warn" }]));
  mkdirSync(join(dir, "folder.json"), { recursive: true });
  for (const name of [".x.json", "x.json.tmp", "x.tmp.json", "x.txt"]) writeFileSync(join(dir, name), signal("x"));
  writeFileSync(join(dir, "log.json"), signal("a") + signal("b").slice(0, 20));
  await service.scanned("a");
  appendFileSync(join(dir, "log.json"), signal("b").slice(20));
  await service.scanned("a", "b");
  writeFileSync(join(dir, "log.json"), signal("c") + signal("d"));
  await service.scanned("a", "b", "c", "d");
  expect(await service.causes()).toEqual([]);
  expect(readdirSync(dir)).toHaveLength(6);
});

test("a bad signal holds up no other, and a restart repeats neither", async () => {
  const [repo, dir] = [TestRepo.create(), tempDir()];
  writeFileSync(join(dir, "1.json"), "{broken");
  writeFileSync(join(dir, "2.json"), `[{"wp_id": "x"}, ${signal("a")}]`);
  const first = await serve(repo, dir);
  await first.scanned("a");
  await eventually(async () => expect(await first.causes()).toHaveLength(2));
  const causes = await first.causes();
  expect(causes).toEqual([expect.stringContaining("1.json: not JSON"), expect.stringContaining("agent")]);
  await first.stop();

  // Files are taken in the order of their names, so once this one is rejected the others have been read again.
  writeFileSync(join(dir, "3.json"), "");
  const second = await serve(repo, dir, first.dataDir);
  await eventually(async () => expect(await second.causes()).toEqual([...causes, "3.json: the file is empty"].sort()));
  await second.scanned("a");
});

test("a signal that could not be stored is tried again, and an old file among many is still watched", async () => {
  const dir = tempDir();
  for (let index = 0; index < 300; index++) writeFileSync(join(dir, `${index}.json`), signal(`t${index}`));
  writeFileSync(join(dir, "last.json"), "");
  const [stored, rejected, warnings] = [[], [], []];
  let failures = 2;
  const scans = {
    async submit({ wp_id }) {
      if (wp_id === "t0" && failures-- > 0) throw new Error("disk full");
      stored.push(wp_id);
    },
    reject: (cause) => rejected.push(cause),
  };
  const log = { warn: ({ problem }) => warnings.push(problem) };
  const folder = new CompletionsFolder({ repo: "app", dir }, { services: { scans }, log });
  onTestFinished(() => folder.stop());
  await folder.start();
  await eventually(() => expect([stored.length, rejected.length]).toEqual([300, 1]));
  expect(warnings).toEqual(["disk full"]);
  writeFileSync(join(dir, "99.json"), signal("u99"));
  await eventually(() => expect(stored.slice(300)).toEqual(["u99"]));
});
