import { describe, expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { BASE, brokenPair, NEEDS, startVerifying } from "../support/verifiers.js";

const refsOf = ({ culprits }) => culprits.map(({ refs }) => refs);

describe("POST /verify", () => {
  test("tests the commit that would land, and fails closed", async () => {
    const repo = brokenPair();
    repo.branch("agent/clash", { "lib/old": "changed\n" });
    const service = await startVerifying(repo);
    const forward = await service.verify("agent/remover");
    expect(forward).toMatchObject({
      schema: "mac.projected_merge_contract_gate.v1",
      status: "done",
      passed: true,
      outcome: "clean",
      projected_sha: repo.sha("agent/remover"),
      merged_tree_sha: repo.sha("agent/remover^{tree}"),
      test_returncode: 0,
      error: "",
      coverage: { levels: ["merge", "verify"], complete: true },
    });
    expect((await service.get(`/verifications/${forward.verification_id}`)).body).toEqual(forward);

    repo.git("merge", "-q", "agent/remover");
    expect(await service.verify("main~1")).toMatchObject({ passed: true, projected_sha: repo.sha("main"), runs: 0 });
    const broken = await service.verify("agent/user");
    expect(broken).toMatchObject({ passed: false, outcome: "conflict", test_returncode: 1, error: "" });
    expect(broken.output_tail).toContain("lib/old is missing");
    expect([repo.sha("main"), repo.sha("agent/user")]).not.toContain(broken.projected_sha);
    expect(broken.findings).toMatchObject([
      { rule: "verification_failed", refs: ["main", "agent/user"], files: ["lib/old", "needs/user"] },
    ]);
    expect(await service.conflicts()).toMatchObject([{ conflict_id: broken.conflict_ids[0], source: "verify" }]);

    expect(await service.verify("agent/clash")).toMatchObject({
      passed: false,
      outcome: "conflict",
      error: "projected merge is not clean",
      test_returncode: -1,
    });
    const missing = await service.verify("agent/nobody");
    expect(missing).toMatchObject({ passed: false, outcome: "unknown", error_code: "unresolved_ref" });
    expect(Object.values(missing)).not.toContain(null);
    expect((await service.post("/verify", { topic_ref: "main", verifier: "lint" })).body.field).toBe("verifier");
  });

  test("with no verifier nothing passes, and work outside `paths` passes unrun", async () => {
    const repo = brokenPair();
    const bare = await startService(repo);
    const unknown = { outcome: "unknown", error_code: "no_verifier" };
    expect((await bare.post("/verify", { topic_ref: "agent/user" })).body).toMatchObject({ passed: false, ...unknown });
    expect((await bare.post("/merge-gate", { topic_ref: "agent/user", verify: true })).body).toMatchObject({
      clean: false,
      ...unknown,
    });
    expect((await bare.post("/merge-train", { refs: ["agent/*"], verify: true })).body).toMatchObject({
      landable: [],
      ...unknown,
    });
    expect((await bare.post("/verifications", { refs: ["agent/*"] })).body).toMatchObject({ verified: [], ...unknown });

    const service = await startVerifying(repo, { paths: ["needs/**"] });
    expect(await service.verify("agent/bystander")).toMatchObject({
      passed: true,
      runs: 0,
      warnings: [{ code: "verifiers_skipped" }],
    });
  });

  test("a red base blames nobody and passes only its own fix, unless the report shows a new failure", async () => {
    const repo = TestRepo.create({ ...BASE, "needs/red": "lib/fix" });
    repo.branch("agent/sound", { "lib/new": "" });
    repo.branch("agent/fix", { "lib/fix": "" });
    repo.branch("agent/worse", { "lib/core": null });
    const [listing, silent] = [
      await startVerifying(repo),
      await startVerifying(repo, { run: `(${NEEDS}) >/dev/null` }),
    ];
    const red = { passed: false, outcome: "unknown", error_code: "red_base", findings: [] };
    for (const service of [listing, silent]) {
      expect(await service.verify("agent/sound")).toMatchObject(red);
      expect(await service.verify("agent/fix")).toMatchObject({ passed: true });
    }
    expect(await silent.verify("agent/worse")).toMatchObject(red);
    const { findings } = await listing.verify("agent/worse");
    expect(findings[0].description).toBe(
      "agent/worse fails 'tests' by itself: needs/base:1: error: lib/core is missing",
    );
  });

  test.each([
    ["flaky_verifier", { run: '[ -e "$DIR/once" ] || { touch "$DIR/once"; exit 1; }' }],
    ["command_not_found", { run: "no-such-command" }],
    ["setup_failed", { setup: "exit 3" }],
    ["verifier_timeout", { run: "sleep 30", timeout: "100ms" }],
    ["report_missing", { run: "true", report: { format: "junit", file: "report.xml" } }],
  ])(
    "%s is unknown, and blames nobody",
    async (code, verifier) => {
      const service = await startVerifying(brokenPair(), verifier);
      const search = await service.search();
      expect(search).toMatchObject({ outcome: "unknown", verified: [], culprits: [], broken_alone: [] });
      expect(search.unverified.map((each) => each.code)).toEqual([code, code, code]);
      expect(search.warnings.map((each) => each.code)).toEqual([code]);
      expect(await service.conflicts()).toEqual([]);
    },
    30_000,
  );
});

describe("verify: true", () => {
  test("stops a topic at the gate that fails alone, in any mode, and stores no conflict for it", async () => {
    const repo = TestRepo.create(BASE);
    repo.branch("agent/alone", { "lib/core": null });
    const service = await startVerifying(repo);
    const gate = async (more) => (await service.post("/merge-gate", { topic_ref: "agent/alone", ...more })).body;
    expect(await gate({ logical: "block" })).toMatchObject({ clean: true });
    expect(service.runCount()).toBe(0);
    expect(await gate({ logical: "off", verify: true })).toMatchObject({
      clean: false,
      outcome: "conflict",
      merged_tree_sha: "",
      findings: [{ rule: "verification_failed", refs: ["agent/alone"] }],
    });
    expect(await service.conflicts()).toEqual([]);
  });

  test("ejects the ref that completes a break from the train, and lands nothing that was not verified", async () => {
    const repo = brokenPair();
    const refs = ["agent/user", "agent/remover", "agent/bystander"];
    const train = async (service) => (await service.post("/merge-train", { refs, verify: true })).body;
    expect(await train(await startVerifying(repo))).toMatchObject({
      outcome: "conflict",
      landable: ["agent/user", "agent/bystander"],
      ejected: [{ ref: "agent/remover", conflicts_with: ["agent/user"], findings: [{ rule: "verification_failed" }] }],
      coverage: { levels: ["merge", "names", "verify"] },
    });
    expect(await train(await startVerifying(repo, { run: "no-such-command" }))).toMatchObject({
      outcome: "unknown",
      error_code: "command_not_found",
      landable: [],
      unchecked: refs,
      merged_tree_sha: "",
    });
  });
});

describe("POST /verifications", () => {
  test("sorts every ref, and needs no run to say so again, also after a restart", async () => {
    const repo = brokenPair();
    repo.branch("agent/alone", { "needs/alone": "lib/never\n" });
    repo.branch("agent/stale", { "lib/spare": "ours\n" });
    repo.commit({ "lib/spare": "theirs\n" });
    const service = await startVerifying(repo);
    const refs = ["agent/*", "nobody"];
    const first = await service.search({ refs });
    const sorted = {
      outcome: "conflict",
      verified: ["agent/bystander"],
      broken_alone: [{ ref: "agent/alone" }],
      culprits: [{ refs: ["agent/remover", "agent/user"] }],
      unverified: [
        { ref: "agent/stale", code: "merge_conflict" },
        { ref: "nobody", code: "unresolved_ref" },
      ],
    };
    expect(first).toMatchObject({ ...sorted, runs: service.runCount() });
    expect(first.culprits[0].findings[0].evidence).toMatchObject([
      { ref: "agent/remover", path: "lib/old", text: "(deleted this file)" },
      { ref: "agent/user", path: "needs/user", line: 1, text: "lib/old" },
      { ref: "agent/user", path: "needs/user", text: expect.stringContaining("lib/old is missing") },
      { path: "", text: expect.stringContaining("needs/user:1:") },
    ]);
    await service.stop();
    const restarted = await startVerifying(repo, {}, service);
    expect(await restarted.search({ refs })).toMatchObject({ ...sorted, runs: 0 });
    expect(await restarted.conflicts()).toMatchObject([{ conflict_id: first.conflict_ids[0], revision: 1 }]);
    const events = (await restarted.get("/history?type=verification.completed")).body.items;
    expect(events.map(({ data }) => data.runs)).toEqual([first.runs, 0]);
  });

  test("answers 202 with its progress, and goes on after a restart without repeating a finished run", async () => {
    const repo = brokenPair();
    const verifier = { run: `[ "$(ls "$DIR/runs" | wc -l)" != 3 ] || sleep 60\n${NEEDS}` };
    const service = await startVerifying(repo, verifier);
    const accepted = await service.post("/verifications", { refs: ["agent/*"] }, { Prefer: "respond-async" });
    expect([accepted.status, accepted.body.outcome]).toEqual([202, "unknown"]);
    const location = accepted.headers.get("Location");
    await eventually(() => expect(service.runCount()).toBe(3));
    expect((await service.get(location)).body).toMatchObject({ status: "running", runs: 2 });
    await service.stop();

    const restarted = await startVerifying(repo, verifier, service);
    const { body } = await restarted.get(location, { Prefer: "wait=60" });
    expect(body).toMatchObject({ status: "done", reused: 2, runs: restarted.runCount() - 3 });
    expect(refsOf(body)).toEqual([["agent/remover", "agent/user"]]);
  });

  test("lets a gate that waits go before its next run", async () => {
    const repo = brokenPair();
    repo.branch("urgent", { urgent: "" });
    const run = `until [ -e "$DIR/go" ]; do sleep 0.02; done\n[ ! -e urgent ] || ls "$DIR/runs" | wc -l\n${NEEDS}`;
    const service = await startVerifying(repo, { run });
    const later = { Prefer: "respond-async" };
    const ask = async (path, body) => (await service.post(path, body, later)).headers.get("Location");
    const waits = [];
    for (const [path, body] of [
      ["/verifications", { refs: ["agent/*"] }],
      ["/verifications", { refs: ["agent/user"] }],
      ["/verify", { topic_ref: "urgent" }],
    ]) {
      waits.push(await ask(path, body));
      await eventually(async () => expect((await service.get(waits.at(-1))).body.doing).not.toBe(""));
    }
    service.touch("go");
    expect((await service.get(waits[2], { Prefer: "wait=60" })).body.output_tail.trim()).toBe("2");
  });
});
