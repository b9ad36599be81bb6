import { expect, test } from "vitest";
import { brokenPair, NEEDS } from "../support/verifiers.js";
import { deconflict } from "./support.js";

const verify = (repo, ...args) => deconflict(["verify", "--sandbox=none", ...args], repo.path);

test("it names the pair with no service, shows each run, and leaves nothing behind", async () => {
  const { status, stdout, stderr, left } = await verify(brokenPair(), "--run", NEEDS, "agent/*");
  expect([status, left]).toEqual([1, []]);
  expect(stdout).toContain("agent/remover and agent/user fail 'command' only together: needs/user:1:");
  expect(stdout).toContain(
    `conflict: 1 ref verified on main, 1 set failing together, 0 failing alone, in ${stderr.trim().split("\n").length} runs`,
  );
});

test("it exits with 0 for sound work, and with 2 where nothing could be verified", async () => {
  const repo = brokenPair();
  const sound = await verify(repo, "--json", "--run", NEEDS, "agent/user", "agent/bystander");
  expect([sound.status, JSON.parse(sound.stdout)]).toMatchObject([
    0,
    { verified: ["agent/user", "agent/bystander"], runs: 1 },
  ]);
  expect((await verify(repo, "--run", NEEDS, "agnet/*")).status).toBe(2);
  expect(await verify(repo, "agent/user")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("has no verifier"),
  });
});
