import { expect, onTestFinished, test, vi } from "vitest";
import { checkPredispatchConflict, type GitRunner, runGit, validateProjectedMerge } from "../src/index.js";
import { GateVerdict, PredispatchVerdict } from "../src/model/check.js";
import { fleet } from "./cli/support.js";
import { tempDir } from "./support/repo.js";

test("calls made at once give whole verdicts", async () => {
  const { path } = fleet();
  const [broken, early] = await Promise.all([
    validateProjectedMerge(path, "agent/sign", "agent/call", { logical: "block" }),
    checkPredispatchConflict(path, "main", "agent/b", { inFlightRefs: ["agent/*"] }),
  ]);
  expect(GateVerdict.parse(broken)).toMatchObject({ outcome: "conflict", conflicted_files: ["cart.py", "shop.py"] });
  expect(PredispatchVerdict.parse(early)).toMatchObject({ would_conflict: true, conflicting_ref: "agent/a" });
});

test("a folder that is no repository is unknown, and advisory decides dispatch", async () => {
  const unknown = { outcome: "unknown", error_code: "no_repository" };
  for (const dir of [tempDir(), "", "/no/such/folder"]) {
    expect(await validateProjectedMerge(dir, "main", "x")).toMatchObject({ ...unknown, clean: false });
    for (const advisory of [true, false]) {
      const verdict = await checkPredispatchConflict(dir, "main", "x", { advisory });
      expect(verdict).toMatchObject({ ...unknown, would_conflict: !advisory });
    }
  }
});

test.each(["", "--help", "a\0b", "x".repeat(5000)])("bad ref %# is unknown", async (ref) => {
  expect(await validateProjectedMerge(fleet().path, "main", ref)).toMatchObject({ outcome: "unknown" });
});

test.each(["version", "rev-parse", "merge-tree"])("a runner that throws at %s gives unknown", async (command) => {
  const gitRunner: GitRunner = (call) => {
    if (call.args.includes(command)) throw new Error("runner is down");
    return runGit(call);
  };
  const verdict = await validateProjectedMerge(fleet().path, "agent/a", "agent/call", { gitRunner });
  expect(verdict).toMatchObject({ outcome: "unknown", error: expect.stringContaining("runner is down") });
});

test("a misspelt option is refused by name", async () => {
  const options: object = { inflightRefs: ["agent/a"] };
  await expect(checkPredispatchConflict(".", "main", "x", options)).rejects.toThrow("inflightRefs");
});

test("the base is the base branch when none is given", async () => {
  const repo = fleet();
  const base_sha = repo.git("rev-parse", "main").trim();
  expect(await validateProjectedMerge(repo.path, undefined, "agent/a")).toMatchObject({ clean: true, base_sha });
  expect(await checkPredispatchConflict(repo.path, undefined, "agent/a")).toMatchObject({ base_ref: "main" });
});

test("DECONFLICT_LOGICAL is the mode of calls that give none", async () => {
  const { path } = fleet();
  const gate = async (options = {}) =>
    (await validateProjectedMerge(path, "agent/sign", "agent/call", options)).outcome;
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await gate()).toBe("clean");
  vi.stubEnv("DECONFLICT_LOGICAL", "block");
  expect(await gate()).toBe("conflict");
  expect(await gate({ logical: "warn" })).toBe("clean");
  expect(await checkPredispatchConflict(path, "agent/sign", "agent/call")).toMatchObject({ would_conflict: true });
  vi.stubEnv("DECONFLICT_LOGICAL", "loud");
  await expect(gate()).rejects.toThrow("DECONFLICT_LOGICAL");
});
