import { renameSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const GATE = { base_ref: "main", topic_ref: "main" };

test("a repository is named in the query or the body, by name or by path", async () => {
  const web = TestRepo.create({ "web.txt": "web\n" });
  const service = await startService({ api: TestRepo.create(), web });
  for (const selector of [{ repo: "web" }, { repo_dir: web.path }]) {
    const query = `?${new URLSearchParams(selector)}`;
    for (const [search, body] of [
      [query, {}],
      ["", selector],
      [query, selector],
    ]) {
      expect((await service.post(`/merge-gate${search}`, { ...GATE, ...body })).body.base_sha).toBe(web.sha("main"));
    }
  }
  expect((await service.post("/merge-gate", GATE)).body).toMatchObject({ status: 400, field: "repo" });
  const mismatch = await service.post("/merge-gate?repo=api", { ...GATE, repo_dir: web.path });
  expect(mismatch.body).toMatchObject({ code: "unknown_repo", field: "repo_dir" });
});

test("a check is found under its own repository only", async () => {
  const service = await startService({ api: TestRepo.create(), web: TestRepo.create() });
  const { check_id } = (await service.post("/merge-gate?repo=web", GATE)).body;
  expect((await service.get(`/checks/${check_id}?repo=web`)).body.repo).toBe("web");
  expect((await service.get(`/checks/${check_id}?repo=api`)).status).toBe(404);
});

test("/repos pages and filters", async () => {
  const service = await startService({ web: TestRepo.create(), api: TestRepo.create() });
  const first = (await service.get("/repos?limit=1")).body;
  expect(first.items).toMatchObject([{ name: "web", base_branch: "main" }]);
  const last = { items: [{ name: "api" }], next: null };
  expect((await service.get(`/repos?limit=1&after=${first.next}`)).body).toMatchObject(last);
  expect((await service.get("/repos/?repo=api")).body).toMatchObject(last);
});

test("/conflicts is 304 until the list changes", async () => {
  const repo = TestRepo.create();
  repo.branch("a", { "a.txt": lines({ 3: "a" }) });
  repo.branch("b", { "a.txt": lines({ 3: "b" }) });
  const service = await startService(repo);
  const etag = (await service.get("/conflicts")).headers.get("ETag");
  const poll = (tags) => service.get("/conflicts", { "If-None-Match": tags });

  for (const tags of [etag, `W/${etag}`, `"other", ${etag}`, "*"]) {
    const { status, body, headers } = await poll(tags);
    expect([status, body, headers.get("ETag"), headers.has("X-Request-Id")]).toEqual([304, "", etag, true]);
  }

  await service.post("/predispatch", { topic_ref: "b", in_flight_refs: ["a"] });
  const { items } = (await poll(etag)).body;
  expect(items).toMatchObject([{ files: ["a.txt"], status: "open" }]);
  expect((await service.get(`/conflicts/${items[0].conflict_id}`)).body).toEqual(items[0]);
});

test.runIf(process.platform === "linux")("a path that is not UTF-8 keeps its bytes on every route", async () => {
  const repo = TestRepo.create();
  for (const branch of ["a", "b"]) {
    repo.git("checkout", "-q", "-b", branch, "main");
    writeFileSync(Buffer.concat([Buffer.from(repo.path), Buffer.from("/café.txt", "latin1")]), branch);
    repo.commit({});
  }
  const service = await startService(repo);
  const files = ["caf\udce9.txt"];
  const { body } = await service.post("/predispatch", { topic_ref: "b", in_flight_refs: ["a"] });
  expect(body.conflicted_files).toEqual(files);
  expect((await service.get(`/checks/${body.check_id}`)).body.verdict.conflicted_files).toEqual(files);
  expect((await service.get("/conflicts")).body.items[0].files).toEqual(files);
  for (const format of ["ndjson", "csv"]) {
    expect((await service.get(`/history?format=${format}`)).body).toContain("caf\\udce9.txt");
  }
});

test("while a repository is away, the service is alive but not ready", async () => {
  const repo = TestRepo.create();
  const service = await startService(repo);
  expect((await service.get("/ready")).status).toBe(200);

  renameSync(repo.path, `${repo.path}.away`);
  await eventually(async () => {
    const { body, headers } = await service.get("/ready");
    expect(body).toMatchObject({ status: 503, code: "unavailable", detail: expect.stringContaining("app") });
    expect(headers.get("Retry-After")).toMatch(/^\d+$/);
  });
  expect((await service.get("/health")).body.status).toBe("ok");

  renameSync(`${repo.path}.away`, repo.path);
  await eventually(async () => expect((await service.get("/ready")).status).toBe(200));
});
