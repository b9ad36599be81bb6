import { exec } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { apiDocument } from "../../src/adapters/http/api.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { configFrom, eventually, startService } from "../support/service.js";
import { A_EDIT, B_EDIT, collide, startSwarm, users } from "../support/swarm.js";

const ROLES = ["reader", "agent", "reviewer", "worker"];
const args = ROLES.flatMap((role) => ["--token", `${role}:the-${role}:s3cret-${role}`]);
const as = (role?: string) => (role ? { Authorization: `Bearer s3cret-${role}` } : {});

/** Written out here, so that the test does not take the service's word for it. */
function neededFor(method: string, path: string) {
  if (["/matrix", "/merge-train", "/plan"].includes(path)) return "reader";
  // A forge signs its webhook, and has no token.
  if (path.startsWith("/forges/")) return undefined;
  if (["/health", "/ready"].includes(path)) return undefined;
  if (path.startsWith("/runs/")) return "worker";
  return method === "GET" ? "reader" : path.endsWith("/resolve") ? "reviewer" : "agent";
}

function falls(role: string, needed: string) {
  return [role, needed].includes("worker") ? role !== needed : ROLES.indexOf(role) < ROLES.indexOf(needed);
}

test("without tokens, nobody is a worker", async () => {
  const service = await startService();
  const answers = [await service.get("/runs/queue"), await service.post("/run%73/x/lease/")];
  expect(answers.map(({ status }) => status)).toEqual([403, 403]);
});

test("every documented route refuses exactly the roles below its own, and a worker's are for workers alone", async () => {
  const service = await startService(TestRepo.create(), { args });
  const operations = Object.entries(apiDocument().paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), operation })),
  );
  expect(operations.length).toBeGreaterThan(25);
  for (const { path, method, operation } of operations) {
    const needed = neededFor(method, path);
    expect(operation["x-role"]).toBe(needed);
    for (const role of [undefined, "stranger", ...ROLES]) {
      const response = await fetch(service.url + path.replace(/\{\w+\}/, "x"), {
        method,
        headers: as(role),
        body: method === "GET" ? undefined : "{}",
      });
      await response.body?.cancel();
      const refusal = !needed ? undefined : !ROLES.includes(role) ? 401 : falls(role, needed) ? 403 : undefined;
      expect([method, path, role, [401, 403].find((status) => status === response.status)]).toEqual([
        method,
        path,
        role,
        refusal,
      ]);
    }
  }
  expect(JSON.stringify([service.logs, (await service.get("/history", as("reader"))).body])).not.toContain("s3cret");
});

test("the page and the API docs are open, and MCP holds each tool to its route's role", async () => {
  const service = await startService(TestRepo.create(), { args });
  for (const path of ["/", "/dashboard/main.js", "/docs", "/openapi.json"])
    expect((await service.get(path)).status).toBe(200);
  const call = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "check_files", arguments: { files: ["a.txt"] } },
  };
  const mcp = (role?: string) =>
    service.post("/mcp", call, { ...as(role), Accept: "application/json, text/event-stream" });
  const anonymous = await mcp();
  expect([anonymous.status, anonymous.headers.get("WWW-Authenticate")]).toEqual([401, "Bearer"]);
  expect((await mcp("worker")).status).toBe(403);
  expect(JSON.stringify((await mcp("reader")).body)).toContain("needs the agent role");
  expect(JSON.stringify((await mcp("agent")).body)).toContain("clean");
});

test("an agent cannot lift its own block, and the history names the token", async () => {
  const open = await startSwarm();
  const [id] = (await collide(open)).conflict_ids;
  await open.service.stop();
  const service = await startService(open.repo, { args, dataDir: open.service.dataDir });
  const fixer = { id: "child", blocked_by: ["B"], resolves: [id] };
  const attempts = [
    await service.patch("/tasks/child", fixer, as("agent")),
    await service.put("/tasks/child", fixer, as("agent")),
    await service.put("/tasks", [fixer], as("agent")),
    await service.post(`/conflicts/${id}/resolve/`, { resolution: "fixed" }, as("agent")),
    await service.post(`/conflicts/${id}/resolv%65`, { resolution: "fixed" }, as("agent")),
  ];
  expect(attempts.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
  expect((await service.get("/tasks/child", as("agent"))).body.blocked).toBe(true);

  expect((await service.patch("/tasks/child", fixer, as("reviewer"))).body.blocked).toBe(false);
  expect((await service.put("/tasks/child", { blocked_by: ["B"] }, as("agent"))).body.resolves).toEqual([id]);
  await service.post("/tasks/child/claim", { owner: "someone" }, as("agent"));
  const resolved = await service.post(
    `/conflicts/${id}/resolve`,
    { actor: "someone", resolution: "fixed" },
    as("reviewer"),
  );
  expect(resolved.body.resolved_by).toBe("the-reviewer");
  const actorsOf = async (type) =>
    (await service.get(`/history?type=${type}`, as("reader"))).body.items.map(({ actor }) => actor);
  expect([await actorsOf("task.claimed"), await actorsOf("conflict.resolved")]).toEqual([
    ["the-agent"],
    ["the-reviewer"],
  ]);
});

test("a note's command works with a reviewer's token, and /ready names no repository", async () => {
  const open = await startSwarm();
  await open.service.stop();
  const service = await startService(open.repo, { args, dataDir: open.service.dataDir });
  for (const [wp_id, edit] of Object.entries({ A: A_EDIT, B: B_EDIT })) {
    await service.post(
      "/completions",
      { wp_id, agent: wp_id, commit_hash: open.repo.branch(wp_id, users(edit)) },
      as("agent"),
    );
  }
  const [{ conflict_id }] = (await service.get("/conflicts", as("reader"))).body.items;
  const report = await eventually(() =>
    JSON.parse(readFileSync(join(service.dataDir, "conflicts", `${conflict_id}.json`), "utf8")),
  );
  const env = { PATH: process.env.PATH, DECONFLICT_TOKEN_SECRET: "s3cret-reviewer" };
  const { stdout } = await promisify(exec)(report.how_to_resolve[0].command, { env });
  expect(JSON.parse(stdout)).toMatchObject({ status: "resolved", resolved_by: "the-reviewer" });

  rmSync(open.repo.path, { recursive: true });
  const { status, body } = await service.get("/ready");
  expect([status, body.detail]).toEqual([503, "the database or a repository cannot be read; see /repos"]);
});

describe("other sites", () => {
  const statusWithHost = (url: string, host: string, headers = {}) =>
    new Promise((resolve, reject) => {
      request(`${url}/repos`, { headers: { ...headers, Host: host } }, (response) =>
        resolve(response.resume().statusCode),
      )
        .on("error", reject)
        .end();
    });

  test("a foreign origin is refused, and a listed one gets CORS", async () => {
    const service = await startService(undefined, { args: ["--allow-origin", "https://board.example"] });
    const from = (Origin: string) => service.put("/tasks", [], { Origin });
    const statuses = [
      await from("https://other.example"),
      await from("null"),
      await from("http://127.0.0.1:1"),
      await from(service.url),
    ];
    expect(statuses.map(({ status }) => status)).toEqual([403, 403, 403, 200]);
    expect((await from("https://board.example")).headers.get("Access-Control-Allow-Origin")).toBe(
      "https://board.example",
    );
    const headers = { Origin: "https://board.example", "Access-Control-Request-Method": "PUT" };
    expect((await fetch(`${service.url}/tasks`, { method: "OPTIONS", headers })).status).toBe(204);
  });

  test("a foreign host is refused only while there is no token", async () => {
    const { url } = await startService(undefined, { args: ["--allow-host", "box.example"] });
    const hosts = ["rebound.example", "127.0.0.1.example", "localhost:9", "box.example"];
    expect(await Promise.all(hosts.map((host) => statusWithHost(url, host)))).toEqual([403, 403, 200, 200]);
    expect(await statusWithHost((await startService(undefined, { args })).url, "any.example", as("reader"))).toBe(200);
  });

  test("listening beyond loopback takes a token or a plain order, and a bad token is not repeated", async () => {
    const load = (...flags) => configFrom(flags, {}, tempDir());
    await expect(load("--host", "0.0.0.0")).rejects.toThrow("with no token");
    expect((await load("--host", "0.0.0.0", "--allow-unauthenticated")).access.exposed).toBe(true);
    expect((await load("--host", "0.0.0.0", "--token", "agent:a:b:c")).access.tokens).toEqual([
      { role: "agent", name: "a", secret: "b:c" },
    ]);
    await expect(load("--token", "admin:a:s3cret")).rejects.toThrow(
      /^--token: token 1 must be ROLE:NAME:SECRET, with the role reader, agent, reviewer, worker$/,
    );
  });
});
