import { BatchCache, inChunks, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { type Attempt, failed } from "../model/errors.js";
import type { AttributeSet } from "./attributes.js";
import { failureOf, missingObjects, succeeded } from "./failure.js";
import { type Merge, parseMerges } from "./merge-output.js";
import { END_MARK, type Shadow } from "./shadow.js";
import { boundaryOf } from "./shallow.js";

export interface MergeRequest {
  ours: string;
  theirs: string;
  /** Those of the tree that is checked out for the merge, which need not be that of `ours`. */
  attributes: AttributeSet;
}

/** The one merge primitive: what git makes of merging one commit into another. */
export class Merger {
  /** How many merges git was asked for. */
  count = 0;

  readonly #cache = new BatchCache<MergeRequest, Merge>({
    key: ({ ours, theirs, attributes }) => `${ours} ${theirs} ${attributes.id}`,
    compute: (requests) => this.#compute(requests),
    sizeOf: (merge) => 400 + merge.conflicts.length * 500,
    maxBytes: 3 * MEGABYTE,
  });

  constructor(private readonly shadow: Shadow) {}

  many(requests: MergeRequest[]): Promise<Attempt<Merge>[]> {
    return this.#cache.many(requests);
  }

  one(request: MergeRequest): Promise<Attempt<Merge>> {
    return this.#cache.one(request);
  }

  async #compute(requests: MergeRequest[]): Promise<Attempt<Merge>[]> {
    this.count += requests.length;
    const answers = new Map<MergeRequest, Attempt<Merge>>();
    const vetted = (await boundaryOf(this.shadow)?.vet(requests)) ?? requests;
    for (const [request, verdict] of zip(requests, vetted)) if (failed(verdict)) answers.set(request, verdict);
    const open = requests.filter((request) => !answers.has(request));
    for (const attributes of new Set(open.map((request) => request.attributes))) {
      const group = open.filter((request) => request.attributes === attributes);
      const merges = await inChunks(group, { min: 16, max: 100 }, (chunk) => this.#batch(chunk, attributes));
      for (const [request, merge] of zip(group, merges)) answers.set(request, merge);
    }
    return requests.map((request) => answers.get(request) as Attempt<Merge>);
  }

  async #batch(pairs: MergeRequest[], attributes: AttributeSet): Promise<Attempt<Merge>[]> {
    const last = this.#lastMerge();
    const input = [...pairs, last].map(({ ours, theirs }) => `${ours} ${theirs}\n`).join("");
    // Without --messages, git 2.39 lets the first merge decide whether all of them print any, and holds its output back.
    const args = ["merge-tree", "--stdin", "--messages", "-z", ...this.shadow.inputs.mergeOptions];
    const call = { input, attributesDir: attributes.dir, answerEnd: `${last.tree}\0\0`, withComplaints: true };
    const result = await this.shadow.git(args, call);
    // Before 2.49 the last byte of an answer comes only with the next.
    const records = result.stdout.subarray(result.stdout[0] === 0 ? 1 : 0);
    const merges = parseMerges(records, pairs).map((merge) => trusted(merge, attributes));
    if (succeeded(result) && merges.length === pairs.length) return merges;

    const failure = failureOf(result);
    // When git gave up without an earlier complaint, the records so far are whole and the next pair is at fault.
    const gaveUp = result.exitCode === 128 && !/^error: /m.test(result.stderr) && merges.length < pairs.length;
    if (gaveUp) return [...merges, failure];
    throw failure;
  }

  /** A merge with a result that is known, and no other's. It marks the end of an answer. */
  #lastMerge(): Omit<Merge, "conflicts"> {
    const { shadow } = this;
    const { sha, tree } = shadow.commit(shadow.flatTree([shadow.write("blob", Buffer.from(END_MARK))]), []);
    return { ours: sha, theirs: sha, tree };
  }
}

function trusted(merge: Merge, { missing }: AttributeSet): Attempt<Merge> {
  const guessed = missing.length > 0 && merge.conflicts.some(({ kinds }) => kinds.includes("binary"));
  return guessed ? missingObjects(`cannot read ${missing.join(", ")}`) : merge;
}
