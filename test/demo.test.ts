import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { GIT_ENV, tempDir } from "./support/repo.js";
import { startService } from "./support/service.js";

const SCRIPT = fileURLToPath(new URL("../scripts/demo.mjs", import.meta.url));

function startDemo(args: string[], env = {}) {
  const scratch = tempDir();
  const child = spawn(process.execPath, [SCRIPT, ...args], { env: { ...GIT_ENV, TMPDIR: scratch, ...env } });
  const demo = { child, output: "", ended: once(child, "close"), leftovers: () => readdirSync(scratch) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      demo.output += chunk;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return demo;
}

it("leaves four conflicts and two blocks to look at, and cleans up on Ctrl-C", async () => {
  const demo = startDemo(["--port=0"]);
  await expect.poll(() => demo.output, { timeout: 60_000 }).toContain("Ctrl-C");
  const url = /Dashboard: (\S+)/.exec(demo.output)?.[1];
  const items = async (path: string) => (await (await fetch(url + path)).json()).items;
  expect((await items("conflicts")).map(({ rule, task_ids }) => [rule, task_ids.toSorted()])).toEqual([
    ["verification_failed", []],
    ["signature_mismatch", ["T7", "T8"]],
    ["merge_conflict", ["T5", "T6"]],
    ["claim_overlap", ["T3", "T4"]],
  ]);
  expect((await items("blocks")).map(({ wp_id }) => wp_id).sort()).toEqual(["T10", "T9"]);

  demo.child.kill("SIGINT");
  expect(await demo.ended).toEqual([0, null]);
  expect(demo.leftovers()).toEqual([]);
});

it("exits by itself with --once, whatever the user's own settings are", async () => {
  const demo = startDemo(["--port=0", "--once"], { DECONFLICT_CONFIG: "missing.yaml" });
  expect(await demo.ended, demo.output).toEqual([0, null]);
  expect(demo.output).toContain("high signature_mismatch");
  expect(demo.leftovers()).toEqual([]);
});

it("says so when the chosen port is taken", async () => {
  const { port } = new URL((await startService()).url);
  const demo = startDemo([`--port=${port}`]);
  expect(await demo.ended).toEqual([1, null]);
  expect(demo.output).toContain(`port ${port} on 127.0.0.1 is in use`);
  expect(demo.leftovers()).toEqual([]);
});
