import type { Objects, TreeEntry } from "../git/index.js";
import { missingObjects } from "../git/index.js";
import type { RunResult, Verifier } from "../model/verifier.js";

/** The files of one tree, wherever they are kept. */
export interface TreeFiles {
  id: string;
  /** Every file, symbolic link and submodule. */
  list(): Promise<TreeEntry[]>;
  /** Rejects when one is missing. The caller keeps a batch small enough to hold in memory. */
  read(oids: string[]): Promise<Buffer[]>;
}

export interface RunJob<Some extends Verifier = Verifier> {
  repo: string;
  verifier: Some;
  tree: TreeFiles;
}

/** Runs jobs on this machine. A verifier that could not work is a result: `run` rejects only when `signal` is aborted. */
export interface Runner<Some extends Verifier> {
  run(job: RunJob<Some>, signal: AbortSignal): Promise<RunResult>;
  close(): Promise<void>;
}

export function treeIn(objects: Objects, id: string): TreeFiles {
  return {
    id,
    list: () => objects.files(id),
    read: async (oids) =>
      (await objects.blobs(oids, Number.POSITIVE_INFINITY)).map((blob, index) => {
        if (!blob) throw missingObjects(`cannot read blob ${oids[index]}`);
        return blob;
      }),
  };
}
