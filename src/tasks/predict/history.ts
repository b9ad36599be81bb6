import { append } from "../../base/collections.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { movesAmong } from "./moves.js";
import { detached, wordsOf } from "./words.js";

/** The past of one file, which goes with it when it moves. */
export interface Trail {
  /** Where it was last seen. The tree may have no such file. */
  path: string;
  /** The numbers of the first and the last commit that changed it, sweeps included. */
  first: number;
  last: number;
  /** Oldest first, without sweeps. */
  commits: IndexedCommit[];
}

export interface IndexedCommit {
  /** Counts up from the oldest. */
  number: number;
  subject: string;
  wordCount: number;
  trails: Trail[];
}

const SUBJECT_CHARS = 60;
const RECENT_FILES = 150;

/** Which commits changed which files, by the words of their subjects. */
export class CommitIndex {
  readonly trails = new Map<string, Trail>();
  readonly byWord = new Map<string, IndexedCommit[]>();
  /** The files of the latest commits, newest last. */
  readonly recent: Trail[] = [];
  commitCount = 0;

  /** Commits come oldest first. `added` and `deleted` are among `paths`. */
  add({ subject, paths, added, deleted }: { subject: string } & Record<"paths" | "added" | "deleted", string[]>): void {
    const number = this.commitCount++;
    const moves = new Map(movesAmong(deleted, added));
    for (const [from, to] of moves) this.#move(from, to);
    const trails = paths.filter((path) => !moves.has(path)).map((path) => this.#touch(path, number));
    // Otherwise a sweep that deletes a large folder would stay in memory.
    for (const path of deleted) if (this.trails.get(path)?.commits.length === 0) this.trails.delete(path);
    if (trails.length === 0 || trails.length > PREDICTION_LIMITS.filesPerCommit) return;
    const words = wordsOf(subject.slice(0, PREDICTION_LIMITS.textChars)).slice(0, PREDICTION_LIMITS.wordsPerCommit);
    const short = subject.length > SUBJECT_CHARS ? `${subject.slice(0, SUBJECT_CHARS)}…` : subject;
    const commit = { number, subject: detached(short), wordCount: words.length, trails };
    for (const word of words) append(this.byWord, word, commit);
    for (const trail of trails) trail.commits.push(commit);
    this.recent.push(...trails);
    this.recent.splice(0, this.recent.length - RECENT_FILES);
  }

  #touch(path: string, number: number): Trail {
    const trail = this.trails.get(path) ?? { path, first: number, last: number, commits: [] };
    trail.last = number;
    this.trails.set(path, trail);
    return trail;
  }

  #move(from: string, to: string): void {
    const trail = this.trails.get(from);
    if (!trail) return;
    this.trails.delete(from);
    trail.path = to;
    this.trails.set(to, trail);
  }
}
