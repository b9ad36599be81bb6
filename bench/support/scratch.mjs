import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let root;

/** A new folder, removed when the benchmark exits. */
export function scratchDir(name) {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), "deconflict-bench-"));
    process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  }
  return mkdtempSync(join(root, `${name}-`));
}
