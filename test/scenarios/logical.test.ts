import { describe, expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { rulesOf, startSwarm } from "../support/swarm.js";

const users = (parameters: string) => ({ "app/users.py": `def get_user(${parameters}):\n    return id\n` });
const BASE = { "app/__init__.py": "", ...users("id") };
const CALL = { "app/report.py": "from app.users import get_user\n\n\ndef report():\n    return get_user(123)\n" };

async function serviceWith(parameters = "id, org", options = {}) {
  const repo = TestRepo.create(BASE);
  repo.branch("agent/a", users(parameters));
  repo.branch("agent/b", CALL);
  const service = await startService(repo, options);
  const ask = (route) => async (request) => (await service.post(route, { topic_ref: "agent/b", ...request })).body;
  return {
    repo,
    service,
    gate: (rest = {}) => ask("/merge-gate")({ base_ref: "agent/a", ...rest }),
    predispatch: ask("/predispatch"),
  };
}

describe("the gate", () => {
  test("lists a break under warn, counts it under block, and skips it under off", async () => {
    const { repo, gate } = await serviceWith();
    const [off, warn, block] = [await gate({ logical: "off" }), await gate(), await gate({ logical: "block" })];
    expect(off).toMatchObject({ clean: true, findings: [], warnings: [] });
    expect(warn).toMatchObject({
      clean: true,
      outcome: "clean",
      conflicted_files: [],
      merged_tree_sha: off.merged_tree_sha,
    });
    expect(warn.findings).toMatchObject([
      {
        type: "logical",
        rule: "signature_mismatch",
        severity: "high",
        symbol: "get_user",
        description: "app/report.py:5 calls get_user with 1 argument; in agent/a it requires `org`",
        refs: ["agent/a", "agent/b"],
        evidence: [
          {
            ref: "agent/b",
            sha: repo.sha("agent/b"),
            path: "app/report.py",
            line: 5,
            text: "    return get_user(123)",
          },
          { ref: "agent/a", sha: repo.sha("agent/a"), path: "app/users.py", line: 1, text: "def get_user(id, org):" },
        ],
      },
    ]);
    const conflicted_files = ["app/report.py", "app/users.py"];
    expect(block).toMatchObject({ clean: false, outcome: "conflict", conflicted_files, merged_tree_sha: "" });
  });

  test("a call that still fits is a note, unless the operator raises the rule", async () => {
    const plain = await serviceWith("id, include_deleted=False");
    expect(await plain.gate({ logical: "block" })).toMatchObject({
      clean: true,
      findings: [{ rule: "signature_changed", severity: "low" }],
    });
    const strict = await serviceWith("id, include_deleted=False", { config: { rules: { signature_changed: "high" } } });
    expect(await strict.gate({ logical: "block" })).toMatchObject({ clean: false, findings: [{ severity: "high" }] });
  });

  test("a problem that one side has by itself is no conflict", async () => {
    const { repo, gate } = await serviceWith();
    repo.git("branch", "-f", "agent/b", "agent/a");
    repo.branch("agent/b", CALL);
    repo.branch("agent/a", { "app/other.py": "x = 1\n" });
    expect(await gate({ logical: "block" })).toMatchObject({ clean: true, findings: [] });
  });

  test("finds a break in either direction when the base has moved far", async () => {
    const filler = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`app/m${n}.py`, `value = ${n}\n`]));
    for (const [far, near] of [
      ["agent/a", "agent/b"],
      ["agent/b", "agent/a"],
    ]) {
      const { repo, gate } = await serviceWith();
      repo.branch(far, filler);
      expect(rulesOf(await gate({ base_ref: far, topic_ref: near }))).toEqual(["high signature_mismatch"]);
    }
  });

  test("follows a use into a file that the other side moved", async () => {
    const padding = Array.from({ length: 30 }, (_, n) => `export const value${n} = ${n};\n`).join("");
    const repo = TestRepo.create({ "a.ts": padding, "b.ts": "export const b = 1;\n" });
    repo.branch("mover", { "a.ts": null, "deep/moved.ts": padding });
    repo.branch("user", { "a.ts": `import { b } from "./b";\n${padding}` });
    const { body } = await (await startService(repo)).post("/merge-gate", { base_ref: "mover", topic_ref: "user" });
    expect(rulesOf(body)).toEqual(["high missing_symbol"]);
  });

  test("names the files that it could not analyse", async () => {
    const { repo, gate } = await serviceWith();
    repo.branch("agent/b", {
      "big.py": "x = 1\n".repeat(200_000),
      "bad.py": "def (:\n",
      "tool.lua": "puts 1\n",
      "notes.md": "hi\n",
    });
    const named = (await gate()).warnings.map(({ code, message }) => `${code} ${message.split(": ").at(-1)}`);
    expect(named.sort()).toEqual(["file_too_large big.py", "parse_error bad.py", "unsupported_language tool.lua"]);
  });

  test("an analysis that times out is unknown under block, and a warning under warn", async () => {
    const options = { config: { logical_timeout: "1ms" } };
    const blocked = await (await serviceWith("id, org", options)).gate({ logical: "block" });
    expect(blocked).toMatchObject({ clean: false, outcome: "unknown", error_code: "analysis_timeout" });
    const warned = await (await serviceWith("id, org", options)).gate();
    expect(warned).toMatchObject({ clean: true, error: "", warnings: [{ code: "analysis_timeout" }] });
  });
});

describe("predispatch", () => {
  const fleet = { in_flight_refs: ["agent/*"] };

  test.each(["agent/a", "agent/b"])("sees the break from %s, and counts it only under block", async (topic_ref) => {
    const { predispatch } = await serviceWith();
    const warn = await predispatch({ ...fleet, topic_ref });
    expect(warn).toMatchObject({ would_conflict: false, outcome: "clean", findings: [{ rule: "signature_mismatch" }] });
    const conflicting_ref = topic_ref === "agent/a" ? "agent/b" : "agent/a";
    expect(await predispatch({ ...fleet, topic_ref, logical: "block" })).toMatchObject({
      would_conflict: true,
      conflicting_ref,
    });
  });

  test("a break with the base is reported once, and not against every branch", async () => {
    const { repo, predispatch } = await serviceWith();
    repo.squash("agent/a");
    repo.branch("agent/c", { "app/users.py": "def get_user(id, org):\n    return id\n\n\ndef other():\n    pass\n" });
    expect((await predispatch(fleet)).findings.map(({ refs }) => refs)).toEqual([["main", "agent/b"]]);
  });

  test("the stored conflict clears once the call is mended", async () => {
    const { repo, service, predispatch } = await serviceWith();
    await predispatch(fleet);
    expect((await service.get("/conflicts?type=logical")).body.items).toHaveLength(1);
    repo.branch("agent/a", users("id, org=None"));
    await eventually(async () => expect((await service.get("/conflicts")).body.items).toEqual([]));
  });

  test.each([
    ["accepted", "low"],
    ["false_positive", "low"],
    ["fixed", "high"],
  ])("resolved as %s, it is %s later, also against the base", async (resolution, severity) => {
    const { repo, service, predispatch } = await serviceWith();
    await predispatch(fleet);
    const [{ conflict_id }] = (await service.get("/conflicts")).body.items;
    await service.post(`/conflicts/${conflict_id}/resolve`, { actor: "dana", resolution });
    expect(rulesOf(await predispatch(fleet))).toEqual([`${severity} signature_mismatch`]);
    repo.squash("agent/a");
    expect(rulesOf(await predispatch(fleet))).toEqual([`${severity} signature_mismatch`]);
  });
});

describe("scans", () => {
  const changes = { signature: users("id, org"), call: CALL };
  const orders = [
    ["signature", "call"],
    ["call", "signature"],
  ];

  describe.each([
    ["diverged branches", "agent/a", "agent/b"],
    ["a shared branch", "shared", "shared"],
    ["the base branch", "main", "main"],
  ])("on %s", (_, first, second) => {
    test.each(orders)("the %s and then the %s block", async (a, b) => {
      const swarm = await startSwarm({ files: BASE });
      await swarm.finish("A", first, changes[a], "14:00");
      const scan = await swarm.finish("B", second, changes[b], "14:15");
      expect(rulesOf(scan)).toEqual(["high signature_mismatch"]);
      expect(scan).toMatchObject({ blocked_wp_ids: ["child", "grandchild"], findings: [{ task_ids: ["A", "B"] }] });

      swarm.repo.branch(a === "signature" ? first : second, users("id, org=None"));
      await eventually(async () =>
        expect(await swarm.conflict(scan.conflict_ids[0])).toMatchObject({ still_present: false }),
      );
    });

    test("coordinated work is reported and does not block", async () => {
      const swarm = await startSwarm({ files: BASE });
      await swarm.finish("A", first, CALL, "14:00");
      const scan = await swarm.finish("B", second, changes.signature, "14:15", { coordinated_with: ["A"] });
      expect([rulesOf(scan), scan.blocked_wp_ids]).toEqual([["medium signature_mismatch"], []]);
    });
  });

  test("among many completions on one branch, the break is laid at the right one", async () => {
    const swarm = await startSwarm({ files: BASE });
    await swarm.finish("A", "shared", CALL, "14:00");
    for (const id of ["C", "D", "E", "F"]) await swarm.finish(id, "shared", { [`app/${id}.py`]: "x = 1\n" }, "14:05");
    const scan = await swarm.finish("B", "shared", changes.signature, "14:15");
    expect(scan.findings).toMatchObject([{ rule: "signature_mismatch", task_ids: ["A", "B"] }]);
  });

  test("two branches that both landed before their signals came are compared", async () => {
    const swarm = await startSwarm({ files: BASE });
    const [a, b] = [swarm.repo.branch("agent/a", changes.signature), swarm.repo.branch("agent/b", CALL)];
    for (const branch of ["agent/a", "agent/b"]) swarm.repo.git("merge", "-q", "--no-ff", "-m", "land", branch);
    await swarm.complete("A", a, "14:00");
    expect(rulesOf(await swarm.complete("B", b, "14:15"))).toEqual(["high signature_mismatch"]);
  });

  test("landed work that breaks a waiting completion shows in its own scan", async () => {
    const swarm = await startSwarm({ files: BASE });
    await swarm.finish("B", "agent/b", CALL, "14:00");
    expect(rulesOf(await swarm.finish("A", "main", changes.signature, "14:15"))).toEqual(["high signature_mismatch"]);
  });
});
