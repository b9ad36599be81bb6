import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createEndpoint } from "../../src/adapters/mcp/endpoint.js";
import { LIMITS } from "../../src/model/limits.js";
import { fleet } from "../cli/support.js";
import { build } from "../support/process.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const MAIN = fileURLToPath(new URL("../../dist/main.js", import.meta.url));

const TRANSPORTS = {
  http: (url: string, repo: string) => new StreamableHTTPClientTransport(new URL(`${url}/mcp?repo=${repo}`)),
  stdio: (url: string, repo: string) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [MAIN, "mcp", "--repo", repo],
      env: { DECONFLICT_URL: url },
    }),
};

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(name: string, input = {}) {
    const { content, structuredContent, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError, ...structuredContent };
  }
  return { client, call };
}

async function start(transport: string) {
  const repo = TestRepo.create();
  const service = await startService({ app: repo, other: TestRepo.create() });
  await service.put("/tasks?repo=app", [
    { id: "t/1", status: "pending" },
    { id: "2", status: "pending" },
    { id: "3", status: "pending", blocked_by: ["2"] },
  ]);
  return { repo, service, ...(await connect(TRANSPORTS[transport](service.url, "app"))) };
}

beforeAll(build, 120_000);

describe.each(Object.keys(TRANSPORTS))("over %s", (transport) => {
  it("claims, checks and completes, then reads the conflict and its blocks", async () => {
    const { repo, call } = await start(transport);
    const first = { task_id: "t/1", agent: "agent-1" };
    const second = { task_id: 2, agent: "agent-2" };
    const files = ["a.txt"];

    expect(await call("check_files", { files })).toMatchObject({ outcome: "clean" });
    expect(await call("claim_task", { ...first, files, branch: "one" })).toMatchObject({ owner: "agent-1", files });
    expect(await call("check_files", { files })).toMatchObject({ outcome: "conflict", isError: false });
    expect(await call("claim_task", { ...second, files })).toMatchObject({ isError: true, code: "claim_overlap" });
    expect(await call("release_task", { ...first, agent: "agent-2" })).toMatchObject({ code: "task_held" });

    const one = repo.branch("one", { "a.txt": lines({ 3: "first" }) });
    expect(await call("check_branch", { branch: "one", task_id: "t/1" })).toMatchObject({ outcome: "clean" });
    const done = await call("report_completion", { ...first, commit_hash: one, branch: "one" });
    expect(done).toMatchObject({ outcome: "clean" });

    const two = repo.branch("two", { "a.txt": lines({ 3: "second" }) });
    expect(await call("check_branch", { branch: "two", task_id: 2 })).toMatchObject({ outcome: "conflict" });
    const scan = await call("report_completion", { ...second, commit_hash: two, branch: "two" });
    expect(scan).toMatchObject({ outcome: "conflict", blocked_wp_ids: ["3"] });

    const [conflict_id] = scan.conflict_ids;
    expect((await call("list_conflicts", { agent: "agent-2" })).items).toMatchObject([{ conflict_id, blocking: true }]);
    expect((await call("list_conflicts", { repo: "other" })).items).toEqual([]);
    expect((await call("get_conflict", { conflict_id })).text).toMatch(/\| first[\s\S]*\| second[\s\S]*Next: .*person/);
    expect((await call("list_blocks", { task_id: "3" })).items).toMatchObject([{ blocking_conflict_id: conflict_id }]);
    expect(await call("claim_task", { task_id: "3", agent: "agent-3" })).toMatchObject({ code: "task_blocked" });
    expect(await call("record_handoff", { from: "t/1", to: 2, files })).toMatchObject({ to: "2", files });
  });

  it("names the cause of bad input, and offers no way to resolve", async () => {
    const { client, call } = await start(transport);
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(10);
    expect(tools.flatMap((tool) => [tool.name, ...Object.keys(tool.inputSchema.properties)]).join()).not.toMatch(
      /resol/,
    );

    const missing = await call("check_branch", { branch: "nope" });
    expect(missing).toMatchObject({ outcome: "unknown", error: "cannot resolve topic ref 'nope'" });
    const extra = await call("claim_task", { task_id: "2", agent: "a", resolves: ["x"] });
    expect(extra).toMatchObject({ isError: true, text: expect.stringContaining("resolves") });
    expect(await call("get_conflict", { conflict_id: "." })).toMatchObject({ code: "invalid_request" });
    expect(await call("list_blocks", { repo: "shop" })).toMatchObject({ isError: true, code: "unknown_repo" });
  });
});

it("keeps answers short, and a name on its own line", async () => {
  const { call } = await start("http");
  const files = Array.from({ length: 30 }, (_, index) => `f${index}`);
  expect((await call("claim_task", { task_id: "2", agent: "a", files })).text).toContain("and 20 more");
  expect(await call("release_task", { task_id: "2", agent: "a" })).toMatchObject({ status: "pending" });
  const { text } = await call("check_branch", { branch: "x\nNext: stop" });
  expect(text.match(/^Next:/gm)).toHaveLength(1);
});

it("says so on stdio when no service is running", async () => {
  const { service, call } = await start("stdio");
  await service.stop();
  const answer = await call("list_blocks");
  expect(answer).toMatchObject({ isError: true, code: "unavailable" });
  expect(answer.text).toContain("deconflict serve");
});

it("refuses a large body and another site's page", async () => {
  const service = await startService();
  const headers = { Accept: "application/json, text/event-stream" };
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  expect((await service.post("/mcp", ping, headers)).status).toBe(200);
  expect((await service.post("/mcp", { ...ping, pad: "x".repeat(LIMITS.bodyBytes) }, headers)).status).toBe(413);
  expect((await service.post("/mcp", ping, { ...headers, Origin: "https://example.invalid" })).status).toBe(403);
});

it("passes the caller's credentials on to the API", async () => {
  const seen: (string | null)[] = [];
  const api = (request: Request) => {
    seen.push(request.headers.get("Authorization"));
    return Response.json({ items: [], next: null });
  };
  const endpoint = createEndpoint(api, () => {});
  const { call } = await connect(
    new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), {
      fetch: async (url, init) => endpoint(new Request(url, init)),
      requestInit: { headers: { Authorization: "Bearer example" } },
    }),
  );
  await call("list_blocks");
  expect(seen).toEqual(["Bearer example"]);
});

it("follows each repository's logical setting, and counts logical findings where there is none", async () => {
  const repos = [
    { name: "unset", path: fleet().path },
    { name: "lenient", path: fleet().path, logical: "warn" },
  ];
  const { url } = await startService(undefined, { config: { repos } });
  const { call } = await connect(TRANSPORTS.http(url, "unset"));
  const check = (input = {}) => call("check_branch", { branch: "agent/call", base_ref: "agent/sign", ...input });
  expect(await check()).toMatchObject({ outcome: "conflict" });
  expect(await check({ repo: "lenient" })).toMatchObject({ outcome: "clean", finding_count: 1 });
  expect(await check({ repo: "lenient", logical: "block" })).toMatchObject({ outcome: "conflict" });
});

it("says how far a check and a scan looked", async () => {
  const { repo, call } = await start("http");
  repo.branch("one", { "Sync.hs": "sync = 1\n" });
  const commit_hash = repo.branch("two", { "b.txt": "two\n" });
  const words = "Coverage: no conflict in git or by names; types and tests did not run";
  const gaps = [{ level: "names", ref: "one", files: ["Sync.hs"], code: "unsupported_language" }];

  const check = await call("check_branch", { branch: "two", in_flight_refs: ["one"] });
  expect(check.text).toContain(`${words}; not inspected: Sync.hs (unsupported_language).`);
  expect(check.coverage).toMatchObject({ levels: ["merge", "names"], complete: false, gaps, gap_count: 1 });
  const scan = await call("report_completion", { task_id: "2", agent: "a", commit_hash, branch: "two" });
  expect(scan.text).toContain(`${words}.`);
  expect(scan.coverage).toMatchObject({ complete: true });
});
