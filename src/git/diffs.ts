import { BatchCache, inChunks, MEGABYTE } from "../base/batch.js";
import type { Attempt } from "../model/errors.js";
import { Cursor } from "./bytes.js";
import { missingObjects, outputOf } from "./failure.js";
import { END_MARK, type Shadow } from "./shadow.js";

/** A changed file or a removed directory. A rename is a deletion and an addition. */
export interface Change {
  path: string;
  /** `A`dded, `D`eleted, `M`odified, or changed in `T`ype. */
  status: string;
  kind: "file" | "directory" | "symlink" | "submodule";
  /** Empty where there is nothing on that side, and for a directory. */
  before: string;
  after: string;
  /** As git writes it, after the change. */
  mode: string;
  oldMode: string;
}

/** Two commits or two trees. */
export interface Span {
  from: string;
  to: string;
  trees?: boolean;
}

const KINDS: Record<string, Change["kind"]> = { "040000": "directory", "120000": "symlink", "160000": "submodule" };

const NO_FILE = "000000";

/** git echoes a line that is no object id, which marks where each answer ends. */
const END = "#\n";

export class Diffs {
  readonly #cache = new BatchCache<Span, Change[]>({
    key: ({ from, to }) => `${from} ${to}`,
    compute: (spans) => inChunks(spans, { min: 100, max: 500 }, (chunk) => this.#batch(chunk)),
    sizeOf: sizeOfChanges,
    maxBytes: 8 * MEGABYTE,
  });

  constructor(private readonly shadow: Shadow) {}

  many(spans: Span[]): Promise<Attempt<Change[]>[]> {
    return this.#cache.many(spans);
  }

  one(span: Span): Promise<Attempt<Change[]>> {
    return this.#cache.one(span);
  }

  async #batch(spans: Span[]): Promise<Attempt<Change[]>[]> {
    // Two commits on a line mean "this commit, as if that were its parent".
    const input = spans
      .map(({ from, to, trees }) => (trees ? `${from} ${to}\n${END}` : `${to} ${from}\n${END}`))
      .join("");
    // -t lists directories too. --always prints a header for an empty diff, so that no header means a missing object.
    const args = [
      "diff-tree",
      "--stdin",
      "-r",
      "-t",
      "--no-renames",
      "--raw",
      "-z",
      "--always",
      "--ignore-submodules=none",
    ];
    const answerEnd = `${END_MARK}\n`;
    const cursor = new Cursor(outputOf(await this.shadow.git(args, { input: input + answerEnd, answerEnd })));
    return spans.map(({ from, to, trees }) => {
      const answered = cursor.skip(trees ? `${from} ${to}\n` : `${to}\0`);
      const changes = readChanges(cursor);
      const ended = cursor.skip(END);
      return answered && ended ? changes : missingObjects(`cannot compare ${from} with ${to}`);
    });
  }
}

/** Roughly what one takes in memory. */
export const CHANGE_BYTES = 400;

export function sizeOfChanges(changes: Change[]): number {
  return 100 + changes.length * CHANGE_BYTES;
}

/** The changes to files, without the removed directories. */
export function changedFiles(changes: Change[]): Change[] {
  return changes.filter((change) => change.kind !== "directory");
}

/** A plain file that stays one. It takes no part in a rename, and its two possible modes cannot conflict. */
export function isEdit({ status, kind }: Change): boolean {
  return status === "M" && kind === "file";
}

/** What stands between the two versions of one path. */
export function changeOf({ path, oldMode, mode, before, after }: Omit<Change, "status" | "kind">): Change {
  const status = oldMode === NO_FILE ? "A" : mode === NO_FILE ? "D" : KINDS[oldMode] === KINDS[mode] ? "M" : "T";
  const kind = KINDS[status === "D" ? oldMode : mode] ?? "file";
  return {
    path,
    status,
    kind,
    mode,
    oldMode,
    before: status === "A" || kind === "directory" ? "" : before,
    after: status === "D" ? "" : after,
  };
}

function readChanges(cursor: Cursor): Change[] {
  const changes: Change[] = [];
  while (cursor.skip(":")) {
    const [oldMode = "", mode = "", before = "", after = ""] = (cursor.until("\0") ?? "").split(" ");
    const change = changeOf({ path: cursor.until("\0") ?? "", oldMode, mode, before, after });
    if (change.kind !== "directory" || change.status === "D") changes.push(change);
  }
  return changes;
}
