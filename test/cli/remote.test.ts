import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { startService } from "../support/service.js";
import { deconflict, fleet } from "./support.js";

test("a blocking conflict is listed, read and resolved", async () => {
  const repo = fleet();
  const service = await startService(repo);
  const run = (line: string) => deconflict(line.split(" "), undefined, { DECONFLICT_URL: service.url });
  const out = async (line: string) => (await run(line)).stdout;
  await service.put("/tasks", [{ id: "a" }, { id: "b" }, { id: "next", status: "pending", blocked_by: ["b"] }]);
  for (const id of ["a", "b"]) {
    await service.post("/completions", { wp_id: id, agent: `agent-${id}`, commit_hash: repo.sha(`agent/${id}`) });
  }
  const [{ conflict_id: id }] = JSON.parse(await out("conflicts --blocking --json")).items;
  expect(await out("conflicts --task a")).toContain(`${id}  high merge_conflict in app (open, blocking)`);
  expect(await out(`conflicts ${id}`)).toContain("| from a  [2J");
  expect(await out("blocks")).toMatch(new RegExp(`next +app +${id}`));
  expect(await out("plan")).toMatch(/Waiting\n {2}next/);
  expect(await out(`resolve ${id} --resolution fixed --actor lead`)).toContain("resolved as fixed by lead");
  expect(await run(`resolve ${id} --resolution accepted`)).toMatchObject({ status: 2, stdout: "" });
  expect(await out("blocks")).toBe("No blocks.\n");
  expect(await out("history --type conflict.resolved --limit 1")).toContain("by lead");
  expect(await run("history --verify")).toMatchObject({ status: 0, stdout: expect.stringContaining("verifies") });
  await service.stop();
  expect(await run("blocks")).toMatchObject({ status: 2, stderr: expect.stringContaining("no service answers") });
});

test("pages are followed, each with the token", async () => {
  const server = createServer(({ url, headers }, response) =>
    response.end(JSON.stringify({ items: [headers.authorization], next: url?.includes("after=1") ? null : "1" })),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { stdout } = await deconflict(["blocks", "--json", "--url", url], undefined, { DECONFLICT_TOKEN_SECRET: "s" });
  expect(JSON.parse(stdout)).toEqual({ items: ["Bearer s", "Bearer s"], next: null });
});
