import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TestRepo, tempDir } from "./repo.js";
import { startService } from "./service.js";

/** Each file in `needs/` names files that must exist, so one branch can delete what another has come to need. */
export const NEEDS = `status=0
for file in needs/*; do
  for name in $(cat "$file"); do [ -e "$name" ] || { echo "$file:1: error: $name is missing"; status=1; }; done
done
exit $status`;

export const BASE = { "needs/base": "lib/core", "lib/core": "core\n", "lib/old": "old\n", "lib/spare": "spare\n" };

/** `remover` and `user` fail only together, and `bystander` is sound. */
export function brokenPair() {
  const repo = TestRepo.create(BASE);
  repo.branch("agent/remover", { "lib/old": null });
  repo.branch("agent/user", { "needs/user": "lib/old\n" });
  repo.branch("agent/bystander", { "lib/new": "new\n" });
  return repo;
}

/** A service with one command verifier, outside any sandbox, so that the test can count its runs and hold them up. */
export async function startVerifying(repo, verifier = {}, { config = {}, dataDir = undefined, dir = tempDir() } = {}) {
  mkdirSync(join(dir, "runs"), { recursive: true });
  const run = `mktemp "$DIR/runs/XXXXXX" >/dev/null\n${verifier.run ?? NEEDS}`;
  const verifiers = [{ name: "tests", ...verifier, run, env: { DIR: dir } }];
  const service = await startService(repo, { dataDir, config: { verifiers, sandbox: "none", ...config } });
  return {
    ...service,
    dir,
    runCount: () => readdirSync(join(dir, "runs")).length,
    touch: (name) => writeFileSync(join(dir, name), ""),
    search: async (body = { refs: ["agent/*"] }) => (await service.post("/verifications", body)).body,
    verify: async (topic_ref) => (await service.post("/verify", { topic_ref })).body,
    conflicts: async (query = "") => (await service.get(`/conflicts${query}`)).body.items,
  };
}
