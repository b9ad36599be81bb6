import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";
import { A_EDIT, orders, startSwarm, users } from "../support/swarm.js";

const LIB = { "lib.ts": "export function greet() {}\n" };
const RENAMED = { "lib.ts": "export function welcome() {}\n" };
const CALLER = 'import { greet } from "./lib";\ngreet();\n';

const requestsAbout = (topic_ref: string, other: string): [string, object][] => [
  ["/merge-gate", { topic_ref }],
  ["/predispatch", { topic_ref, in_flight_refs: [other] }],
  ["/matrix", { refs: [other, topic_ref] }],
  ["/merge-train", { refs: [other, topic_ref] }],
];

test("every answer says which levels ran", async () => {
  const { service, finish } = await startSwarm();
  const whole = (...levels: string[]) => ({ levels, complete: true, gaps: [] });
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  expect((await finish("B", "agent/b", orders(A_EDIT), "14:05")).coverage).toEqual(whole("merge", "names"));
  expect((await service.post("/scans")).body.coverage).toEqual(whole("merge", "names"));
  for (const [path, body] of requestsAbout("agent/b", "agent/a")) {
    expect((await service.post(path, body)).body.coverage, path).toEqual(whole("merge", "names"));
    expect((await service.post(path, { ...body, logical: "off" })).body.coverage, path).toEqual(whole("merge"));
  }
  const tasks = [{ id: "C", files: ["docs/"] }];
  expect((await service.post("/plan", { tasks })).body.coverage).toEqual(whole("merge"));
});

test.each([
  ["unsupported_language", "Sync.hs", "main = pure ()\n"],
  ["file_too_large", "big.ts", `// ${"x".repeat(1000)}\n`.repeat(1100)],
  ["parse_error", "bad.ts", "class {{ ( `\n"],
])("%s is a gap in every answer, and leaves the outcome alone", async (code, path, text) => {
  const { repo, service, finish } = await startSwarm({ files: LIB });
  repo.git("branch", "agent/b");
  repo.commit(RENAMED);
  await finish("A", "agent/a", { "new.ts": "export const a = 1;\n" }, "14:00");
  const gaps = [{ level: "names", ref: "agent/b", files: [path], code }];
  const expected = { outcome: "clean", coverage: { complete: false, gaps } };
  expect(await finish("B", "agent/b", { [path]: text }, "14:05")).toMatchObject(expected);
  expect((await service.post("/scans")).body).toMatchObject(expected);
  for (const [route, body] of requestsAbout("agent/b", "agent/a")) {
    expect((await service.post(route, { ...body, logical: "block" })).body, route).toMatchObject(expected);
  }
});

test("a ref that cannot be read is a gap", async () => {
  const { repo, service } = await startSwarm();
  repo.branch("a", users(A_EDIT));
  for (const [path, body] of requestsAbout("missing", "a")) {
    expect((await service.post(path, body)).body, path).toMatchObject({
      outcome: "unknown",
      coverage: { complete: false, gaps: [{ level: "merge", code: "unresolved_ref" }] },
    });
  }
});

const WITH_BAD_ROW = [
  { id: "C", files: ["docs/"] },
  { status: "in_progress", files: ["notes.md"] },
];
const ROW_GAP = { complete: false, gaps: [{ code: "unreadable_row" }] };

test("an unreadable row of inline tasks is a gap", async () => {
  const { service } = await startSwarm({ tasks: [] });
  const tasks = WITH_BAD_ROW;
  expect((await service.post("/predispatch", { files: ["notes.md"], tasks })).body.coverage).toMatchObject(ROW_GAP);
  expect((await service.post("/plan", { tasks })).body.coverage).toMatchObject(ROW_GAP);
});

test("an unreadable row of the stored tasks is a gap wherever they say what is in flight", async () => {
  const { service, finish } = await startSwarm({ tasks: WITH_BAD_ROW });
  expect((await service.post("/predispatch", { files: ["notes.md"] })).body.coverage).toMatchObject(ROW_GAP);
  for (const path of ["/plan", "/matrix", "/merge-train", "/scans"]) {
    expect((await service.post(path, {})).body.coverage, path).toMatchObject(ROW_GAP);
  }
  expect((await finish("A", "agent/a", users(A_EDIT), "14:00")).coverage).toMatchObject(ROW_GAP);
});

test("a break past the limit of source files is unknown under logical: block, and a gap under warn", async () => {
  const many = (folder: string) =>
    Object.fromEntries(Array.from({ length: 2500 }, (_, index) => [`${folder}/${index}.ts`, "export {};\n"]));
  const repo = TestRepo.create({ "z/lib.ts": LIB["lib.ts"] });
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit({ ...many("a"), "z/app.ts": CALLER });
  repo.git("checkout", "-q", "main");
  repo.git("branch", "idle");
  repo.commit({ ...many("b"), "z/lib.ts": RENAMED["lib.ts"] });
  const service = await startService(repo);
  const gaps = expect.arrayContaining([expect.objectContaining({ level: "names", code: "too_many_files" })]);
  for (const [path, body] of requestsAbout("topic", "idle")) {
    const ask = async (logical: string) => (await service.post(path, { ...body, logical })).body;
    const [blocking, warning] = [await ask("block"), await ask("warn")];
    expect([blocking.outcome, blocking.coverage.gaps], path).toEqual(["unknown", gaps]);
    expect([warning.outcome, warning.coverage.gaps], path).toEqual(["clean", gaps]);
  }
});

test("a gate with no base_ref or mode takes the base branch and the setting", async () => {
  const repo = TestRepo.create(LIB);
  repo.branch("topic", { "app.ts": CALLER });
  const base_sha = repo.branch("trunk", RENAMED);
  const service = await startService(repo, { args: ["--base-branch", "trunk", "--logical", "block"] });
  const gate = async (rest = {}) => (await service.post("/merge-gate", { topic_ref: "topic", ...rest })).body;
  const verdict = await gate();
  expect(verdict).toMatchObject({ clean: false, base_sha, findings: [{ rule: "missing_symbol" }] });
  expect((await service.get(`/checks/${verdict.check_id}`)).body.request).toMatchObject({
    base_ref: "trunk",
    logical: "block",
  });
  expect(await gate({ logical: "warn" })).toMatchObject({ clean: true, base_sha });
  expect(await gate({ base_ref: "main" })).toMatchObject({ clean: true, findings: [] });
});
