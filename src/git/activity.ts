import { lstatSync } from "node:fs";
import { join } from "node:path";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { perOwner, zip } from "../base/collections.js";
import { orThrow } from "../model/errors.js";
import { encodePath } from "./bytes.js";
import type { Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import { HEADS } from "./refs.js";
import type { Shadow } from "./shadow.js";
import { pairsOf } from "./worktree-index.js";
import type { LinkedWorktree } from "./worktree-list.js";
import { lineOf } from "./worktree-list.js";

/** Reflog entries that made a commit, as opposed to moving a branch to one that existed. */
const MADE_A_COMMIT = /^\S+ (\S+) [^\t]*\t(?:commit(?! \(merge\))|cherry-pick|revert|am)\b/;
const RENAMED = /\tBranch: renamed refs\/heads\/(\S+) to /g;
const FILES_LOOKED_AT = 100;

/** What git's logs and the file system remember of work from before the service saw it. */
export class Activity {
  constructor(
    private readonly layout: Layout,
    private readonly shadow: Shadow,
  ) {}

  /** The last commit that was made on a branch or in a worktree: empty if it has never moved, and undefined where the reflog does not tell. */
  lastCommitOn(place: string | LinkedWorktree): string | undefined {
    const log = lineOf(this.#logOf(place));
    const entries = log.split("\n");
    const made = MADE_A_COMMIT.exec(entries.findLast((line) => MADE_A_COMMIT.test(line)) ?? "")?.[1];
    return made ?? (log !== "" && new Set(entries.map((line) => line.split(" ")[1])).size === 1 ? "" : undefined);
  }

  /** The names that `git branch -m` took from a branch. */
  formerNames(branch: string): string[] {
    return [...lineOf(this.#logOf(branch)).matchAll(RENAMED)].map(([, name]) => name as string);
  }

  /** When a branch or a worktree last moved, or one of these files in the worktree was written. 0 if nothing tells. */
  touchedAt(place: string | LinkedWorktree, files: string[] = []): number {
    const own =
      typeof place === "string"
        ? []
        : [join(place.gitDir, "HEAD"), ...files.slice(0, FILES_LOOKED_AT).map((file) => join(place.path, file))];
    // `git gc` rewrites a reflog, so the time of its last entry counts, and not that of the file.
    const logged = Number(/ (\d+) [-+]\d{4}(?:\t[^\n]*)?$/.exec(lineOf(this.#logOf(place)))?.[1] ?? 0) * 1000;
    const loose = typeof place === "string" ? [join(this.layout.commonDir, HEADS, place)] : [];
    return Math.max(logged, ...[...own, ...loose].map(writtenAt));
  }

  /** When each of some commits was made. */
  async committedAt(shas: string[]): Promise<Map<string, number>> {
    const times = await commitTimes(this.shadow).many(shas);
    return new Map(
      zip(
        shas,
        times.map((time) => orThrow(time).ms),
      ),
    );
  }

  #logOf(place: string | LinkedWorktree): string {
    return typeof place === "string"
      ? join(this.layout.commonDir, "logs", HEADS, place)
      : join(place.gitDir, "logs/HEAD");
  }
}

const commitTimes = perOwner(
  (shadow: Shadow) =>
    new BatchCache<string, { ms: number }>({
      key: (sha) => sha,
      async compute(shas) {
        const args = ["rev-list", "--no-walk", "--no-commit-header", "--format=%H %ct", "--stdin"];
        const listing = outputOf(await shadow.git(args, { input: `${shas.join("\n")}\n` })).toString();
        const seconds = new Map(pairsOf(listing.split(/\s/)));
        return shas.map((sha) => ({ ms: Number(seconds.get(sha) ?? 0) * 1000 }));
      },
      sizeOf: () => 100,
      maxBytes: MEGABYTE,
    }),
);

function writtenAt(path: string): number {
  try {
    return lstatSync(encodePath(path)).mtimeMs;
  } catch {
    return 0;
  }
}
