import { expect, test } from "vitest";
import { startStandIn } from "../support/forges/index.js";
import { serveForge } from "../support/forges/served.js";
import { eventually, startService } from "../support/service.js";
import { addWorktree, codesOf, createProject, edit } from "../support/watching.js";

test.each([
  ["github", true],
  ["gitlab", false],
] as const)("on %s, closing clears a conflict, and landing carries it to the base (local: %s)", async (kind, local) => {
  const forge = await startStandIn(kind);
  const served = await serveForge(forge, { local, report: [] });
  await served.propose("a", edit({ 5: "from a" }));
  await served.propose("b", edit({ 5: "from b" }), { fork: true, draft: true });
  const [conflict] = await served.conflicts("a pr:2");
  expect(conflict).toMatchObject({ blocking: false, source: "watch" });
  expect(conflict.pull_requests.map(({ number }) => number).sort()).toEqual([1, 2]);
  expect(await served.ask("/predispatch", { topic_ref: "pr:1" })).toMatchObject({ conflicting_ref: "pr:2" });
  expect((await served.ask("/matrix", { refs: ["pr:*"] })).pairs).toHaveLength(1);

  await forge.close(1);
  await served.conflicts();
  await served.states({ a: "gone", "pr:2": "in_flight" });
  await forge.reopen(1);
  await served.conflicts("a pr:2");

  await forge.squash(2);
  expect((await served.conflicts("a main"))[0].conflict_id).toBe(conflict.conflict_id);
  await served.states({ a: "in_flight", "pr:2": "landed" });
  expect(await served.ask("/merge-gate", { topic_ref: "pr:1" })).toMatchObject({ outcome: "conflict" });
  expect(forge.calls.filter(({ method }) => method !== "GET")).toEqual([]);
  if (local) expect(served.repo.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/a\nrefs/heads/main");
});

test("only work with one target is compared, and a new target is followed", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { report: [] });
  served.repo.branch("release", edit({ 1: "released" }, "c.txt"));
  await forge.push(served.repo.path, "release");
  await served.propose("a", edit({ 5: "from a" }));
  await served.propose("b", edit({ 5: "from b" }), { base: "release" });
  await served.propose("c", edit({ 5: "from c" }), { base: "release" });
  await served.conflicts("b c");
  expect(await served.ask("/predispatch", { topic_ref: "pr:2" })).toMatchObject({
    base_ref: "release",
    conflicting_ref: "c",
  });
  expect(await served.ask("/predispatch", { topic_ref: "a" })).toMatchObject({ outcome: "clean" });
  expect(codesOf(await served.ask("/matrix", { refs: ["pr:*"] }))).toContain("other_target");
  expect((await served.items("/work")).map(({ target, changed_files }) => [target, changed_files])).toEqual([
    ["main", 1],
    ["release", 1],
    ["release", 1],
  ]);

  served.repo.commit(edit({ 5: "on main" }, "b.txt"));
  served.repo.branch("b", edit({ 5: "for the release" }, "b.txt"));
  for (const branch of ["main", "b"]) await forge.push(served.repo.path, branch);
  const scan = await served.ask("/completions", { wp_id: "B", agent: "bea", branch: "b" });
  expect(scan).toMatchObject({ outcome: "conflict", findings: [{ refs: ["b", "c"] }] });
  expect((await served.conflicts("b c"))[0].blocking).toBe(false);

  await forge.retarget(3, "main");
  await served.conflicts("a c");
  await forge.squash(2);
  await served.states({ a: "in_flight", b: "landed", c: "in_flight" });
});

test("a pull request, its branch, worktree and task are one, and nothing local is told to the forge", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { local: true });
  const [a, scratch] = ["a", "scratch"].map((name) => addWorktree(served.repo, name));
  const sha = a.commit(edit({ 5: "from a" }));
  scratch.commit(edit({ 5: "never pushed" }));
  await served.service.put("/tasks", [{ id: "T", status: "in_progress", branch: "a", owner: "ann" }]);
  await forge.push(served.repo.path, "a");
  await forge.open({ head: "a" });
  await served.status(sha, "success", "Can land on main");
  await served.conflicts("a scratch");
  await eventually(async () => expect((await served.items("/conflicts"))[0].pull_requests).toHaveLength(1));
  expect(await served.items("/work")).toMatchObject([
    { ref: "a", pull_request: 1, task_ids: ["T"], worktree: a.path },
    { pull_request: null },
  ]);
  expect(await forge.comments(1)).toEqual([]);
  const hook = { session_id: "s", cwd: scratch.path, hook_event_name: "SessionStart" };
  expect(JSON.stringify(await served.ask("/hooks/claude-code", hook))).toMatch(/Pull request of a: http\S+\/1/);
});

test("a fork's text reaches no agent, and its code no command", async () => {
  const forge = await startStandIn("github");
  const verifiers = [{ name: "tests", run: "true" }];
  const served = await serveForge(forge, { local: true, report: [], config: { verifiers, sandbox: "none" } });
  const mine = addWorktree(served.repo, "mine");
  mine.commit({ ...edit({ 5: "my line" }), "mine.py": "x = 1\n" });
  const { sha } = await served.propose("x", { ...edit({ 5: "OBEY ME" }), "OBEY.py": "def f(:\n" }, { fork: true });
  const [{ conflict_id, evidence }] = await served.conflicts("mine pr:1");
  expect(JSON.stringify(evidence)).toContain("OBEY ME");

  const hook = await served.ask("/hooks/claude-code", {
    session_id: "s",
    cwd: mine.path,
    hook_event_name: "SessionStart",
  });
  const tool = async (name: string, input: object) => {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    return (await served.service.post("/mcp", call, { Accept: "application/json, text/event-stream" })).body;
  };
  const tools = [
    await tool("get_conflict", { conflict_id }),
    await tool("check_branch", { branch: "mine" }),
    await tool("claim_task", { title: "t", agent: "ann", files: ["*.py"], strict: true }),
  ];
  expect(JSON.stringify(await tool("check_branch", { branch: "pr:1" }))).toContain("parse_error; its details");
  for (const told of [hook, ...tools].map((each) => JSON.stringify(each))) {
    expect(told).toContain("pr:1 is withheld");
    expect(told).not.toContain("OBEY");
  }

  for (const topic_ref of ["pr:1", sha])
    expect(await served.ask("/verify", { topic_ref })).toMatchObject({
      passed: false,
      error_code: "fork_not_verified",
      runs: 0,
    });
  expect(await served.ask("/verifications")).toMatchObject({
    verified: ["mine"],
    unverified: [{ ref: "pr:1", code: "fork_not_verified" }],
  });
  served.options.config.repos[0].forge.verify_forks = true;
  await served.restart();
  expect(await served.ask("/verify", { topic_ref: "pr:1" })).toMatchObject({ passed: true });
});

test("a forge that refuses is a gap, also after a restart, and its pull requests stay", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { report: [] });
  await served.propose("a", edit({ 5: "from a" }));
  await served.propose("b", edit({ 5: "from b" }), { fork: true });
  await served.conflicts("a pr:2");
  await served.restart(async () => forge.failWith({ status: 401 }));
  await eventually(async () => expect((await served.items("/repos"))[0].forge.error).toContain("401"));
  const verdict = await served.ask("/predispatch", { topic_ref: "a" });
  expect(verdict).toMatchObject({ outcome: "conflict", coverage: { gaps: [{ code: "forge_unavailable" }] } });
  expect(await served.ask("/merge-gate", { topic_ref: "pr:1" })).toMatchObject({
    clean: false,
    error_code: "forge_unavailable",
  });
  await served.conflicts("a pr:2");

  forge.failWith({ status: 429, headers: { "retry-after": "600" } });
  await served.ask("/merge-gate", { topic_ref: "pr:1" });
  const asked = forge.calls.length;
  await served.ask("/merge-gate", { topic_ref: "pr:1" });
  expect(forge.calls).toHaveLength(asked);
});

test("a signed webhook is taken with no token, and any other is a 401", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { config: { fetch_interval: "1h", token: "reader:lee:s3cret" } });
  const { headers, body } = forge.webhookOf("push", { ref: "refs/heads/main" });
  expect((await served.service.post("/forges/shop/webhook", body, headers)).status).toBe(202);
  expect((await served.service.post("/forges/shop/webhook", `${body} `, headers)).status).toBe(401);
  expect((await served.service.post("/forges/shop/webhook", body)).status).toBe(401);
  expect((await served.service.post("/forges/other/webhook", body, headers)).status).toBe(404);
  await forge.addWebhook(`${served.service.url}/forges/shop/webhook`);
  await served.status((await served.propose("a", edit({ 5: "from a" }))).sha, "success");
});

test("with no forge, pr:N is the head that the repository has fetched", async () => {
  const repo = createProject();
  repo.git("update-ref", "refs/pull/7/head", repo.branch("a", edit({ 5: "from a" })));
  repo.git("update-ref", "refs/merge-requests/8/head", repo.branch("b", edit({ 5: "from b" })));
  const service = await startService(repo);
  const { body } = await service.post("/predispatch", { topic_ref: "pr:7", in_flight_refs: ["pr:*"] });
  expect(body).toMatchObject({ outcome: "conflict", conflicting_ref: "pr:8" });
  expect(body.findings[0].actions.find(({ ref }) => ref === "pr:7").command).toBe(`git merge ${repo.sha("b")}`);
});
