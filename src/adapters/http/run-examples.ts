import type { QueueAddress, RunLease, RunTree, TakenRun } from "../../model/run.js";
import type { RunResult } from "../../model/verifier.js";

const OID = "3b18e512dba79e4c8300dd08aeb37f8e728b8dad";

export const address: QueueAddress = { queue: "runs-6f1d0c52-8a4e-4b7f-9c35-2e7a91d4b086", version: "0.1.0" };

export const lease: RunLease = { lease_ms: 20_000 };

export const taken: TakenRun = {
  repo: "shop",
  verifier: {
    name: "tests",
    run: "npm test",
    report: { format: "lines" },
    setup: "npm ci",
    setup_files: ["package-lock.json"],
    keep: [],
    timeout_ms: 600_000,
    max_disk_bytes: 10 * 2 ** 30,
    env: { CI: "1" },
    network: false,
    mounts: [],
  },
  tree_sha: "9c4d2a7e51b08f36c1e7d5a09b3f48e26d71c0a5",
  ...lease,
};

export const tree: RunTree = { entries: [{ mode: "100644", oid: OID, path: "src/users.ts" }] };

export const blobRequest = { oids: [OID] };

export const results: Record<string, RunResult> = {
  passed: { exit_code: 0, failures: [], output: "12 tests passed" },
  late: {
    exit_code: -1,
    failures: [],
    output: "",
    problem: { code: "verifier_timeout", message: "run did not finish within 600 s" },
  },
};
