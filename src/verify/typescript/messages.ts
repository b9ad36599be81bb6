import type { TreeEntry } from "../../git/index.js";
import type { RunResult } from "../../model/verifier.js";

export type ToHost = { kind: "check"; entries: TreeEntry[] } | { kind: "blobs"; blobs: Uint8Array[] };

export type FromHost =
  | { kind: "read"; oids: string[] }
  | { kind: "result"; result: RunResult }
  | { kind: "failed"; message: string }
  /** The compiler's process has started, or with no `pid` has ended. */
  | { kind: "compiler"; pid?: number };
