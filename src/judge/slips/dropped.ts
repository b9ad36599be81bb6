import { LRUCache } from "lru-cache";
import { pace } from "../../base/pace.js";
import { isReadable, type Sources } from "../../code/analysis/session.js";
import { lockCommandOf } from "../../code/generated.js";
import { isVendored } from "../../code/languages/registry.js";
import { livingOnIn, newLines, undoneEditsOf, undoneIn } from "../../code/slips/undone.js";
import { type LineEdit, linesOf } from "../../code/text/line-edits.js";
import type { Change, Engine, Landing, LogEntry } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";

/** Landed edits of one file that a commit took back. */
export interface DroppedEdits {
  path: string;
  edits: LineEdit[];
  /** The commit that lost them. */
  by: string;
  how: "merge" | "rebase";
  /** They landed between these two commits of the base. */
  since: string;
  until: string;
}

/** A commit that says so means it. */
const DELIBERATE =
  /\b(revert|undo|undid|roll(s|ed|ing)? ?back|back(s|ed|ing)? ?out|restor|remov|drop(s|ped|ping)?\b|delet|discard)/i;
/** Such a word may also name a feature, as in "Add a delete button", or the settling of a conflict. */
const BESIDE_THE_POINT =
  /\b((add|implement|support)(s|ed|ing)? (an? |the )?|soft[- ]|bulk[- ]|drag[- ](and|&|n)[- ])(undo|rollback|restore|remove|drop|delete)\b|\bdrop-down|\bremov\w+ (the )?(conflict )?markers/gi;

/**
 * Finds landed lines that a piece of work has lost while taking the base in.
 * A rebase is known only by a commit written before the lines landed, and a later commit of the work's own is taken to
 * be meant.
 */
export class DropFinder {
  readonly #byCommit = new LRUCache<string, DroppedEdits[]>({
    maxSize: 8_000_000,
    sizeCalculation: (dropped) => 200 + JSON.stringify(dropped).length,
  });

  constructor(
    private readonly engine: Engine,
    private readonly sources: Sources,
  ) {}

  /** Those that landing the work would take out of the base. Their places are in the base's tip. */
  async of(landing: Landing): Promise<DroppedEdits[]> {
    const suspects: DroppedEdits[] = [];
    for (const commit of await this.#ownCommits(landing)) suspects.push(...(await this.#by(commit, landing.forks)));
    if (suspects.length === 0) return [];
    const conflicted = new Set(landing.merge.conflicts.map(({ path }) => path));
    const files = await Promise.all(
      filesAmong(landing.changes).map(async ({ path, before, after }) => ({
        path,
        tip: await this.#lines(before),
        result: await this.#lines(after),
      })),
    );
    const written: string[][] = [];
    for (const { tip = [], result = [] } of files) {
      await pace();
      written.push(newLines(tip, result));
    }
    const livesOn = livingOnIn(written.flat());
    const dropped: DroppedEdits[] = [];
    for (const { path, tip, result } of files) {
      const inFile = suspects.filter((suspect) => suspect.path === path);
      if (!tip || !result || conflicted.has(path) || inFile.length === 0) continue;
      await pace();
      const isUndone = undoneIn(tip, result);
      const stillLost = ({ edits, ...rest }: DroppedEdits) => ({
        ...rest,
        edits: edits.filter((edit) => isUndone(edit) && !livesOn(edit)).map((edit) => placedIn(tip, edit)),
      });
      const lost = inFile.map(stillLost).find(({ edits }) => edits.length > 0);
      if (lost) dropped.push(lost);
    }
    return dropped;
  }

  /** The newest of them, without the one that stands for uncommitted work. */
  async #ownCommits({ work, forks }: Landing): Promise<LogEntry[]> {
    const commits: LogEntry[] = [];
    const reached = new Set(this.engine.shadow.hasMade(work) ? work.parents : [work.sha]);
    for (const sha of reached) {
      const commit = forks.includes(sha) ? undefined : await this.engine.log.entry(sha);
      if (commit && commits.push(commit) === LIMITS.searchedCommits) break;
      for (const parent of commit?.parents ?? []) reached.add(parent);
    }
    return commits;
  }

  async #by(commit: LogEntry, forks: string[]): Promise<DroppedEdits[]> {
    const isMerge = commit.parents.length > 1;
    const until = isMerge ? commit.parents.find((sha) => forks.includes(sha)) : forks.length === 1 && forks[0];
    // A merge's message names branches and files, which say nothing of its intent.
    const said = isMerge ? commit.message.replace(/^Merge .*|^#?\s*Conflicts:[\s\S]*/gm, "") : commit.message;
    if (!until || DELIBERATE.test(said.replace(BESIDE_THE_POINT, ""))) return [];
    const key = `${commit.sha} ${until}`;
    const dropped =
      this.#byCommit.get(key) ?? (await (isMerge ? this.#byMerge(commit, until) : this.#byRebase(commit, until)));
    this.#byCommit.set(key, dropped);
    return dropped;
  }

  async #byMerge({ sha, parents }: LogEntry, until: string): Promise<DroppedEdits[]> {
    const ownParent = parents.find((parent) => parent !== until) ?? until;
    const [since, ...others] = await this.engine.graph.mergeBases(until, ownParent);
    if (!since || others.length > 0) return [];
    const undone = await this.#undone(await this.#diff(since, until), await this.#diff(until, sha));
    if (undone.length === 0) return [];
    // Work that edits a file which the base removed, or the reverse, has to choose.
    const own = new Map((await this.#diff(since, ownParent)).map((change) => [change.path, change]));
    const isChosen = ({ path, after }: Change) => own.has(path) && !(after && own.get(path)?.after);
    return undone
      .filter(({ landed }) => !isChosen(landed))
      .map(({ landed: { path }, edits }) => ({ path, edits, by: sha, how: "merge", since, until }));
  }

  /** A rebase leaves no record of where the work forked, but a commit cannot mean to undo what landed after it was written. */
  async #byRebase(commit: LogEntry, until: string): Promise<DroppedEdits[]> {
    const [parent] = commit.parents;
    const fork = await this.engine.log.entry(until);
    if (!parent || !fork?.parents[0]) return [];
    const since = await this.#tipAt(commit.authoredAt, fork);
    // Nothing has landed since it was written, and only the first commit can come of a reset.
    if (since === until && parent !== until) return [];
    const own = await this.#diff(parent, commit.sha);
    const named = (from: string, found: UndoneFile[]) =>
      found.map(
        ({ landed: { path }, edits }): DroppedEdits => ({
          path,
          edits,
          by: commit.sha,
          how: "rebase",
          since: from,
          until,
        }),
      );

    const reset = parent === until ? await this.#wholeCommitsUndone(fork, own) : undefined;
    if (reset) return named(reset.since, reset.undone);
    if (since === until) return [];
    // A rebase stops only in the files that the commit itself changes.
    const undone = await this.#undone(await this.#diff(since, until), own);
    return named(
      since,
      undone.filter(({ hasMore }) => hasMore),
    );
  }

  /** `git reset --soft` onto a newer base gives a commit that undoes the latest landings whole, beside its own changes. */
  async #wholeCommitsUndone(fork: LogEntry, own: Change[]) {
    const paths = new Set(own.map(({ path }) => path));
    let found: { since: string; undone: UndoneFile[] } | undefined;
    let commit: LogEntry | undefined = fork;
    for (let count = 0; commit?.parents[0] && count < LIMITS.searchedCommits; count++) {
      const since: string = commit.parents[0];
      const landed = await this.#diff(since, fork.sha);
      if (!landed.every(({ path }) => paths.has(path))) break;
      const undone = await this.#undone(landed, own);
      if (undone.length === 0 || undone.length < landed.length || !undone.every(({ isWhole }) => isWhole)) break;
      if (!undone.some(({ landed, result }) => result === landed.before)) break;
      found = { since, undone };
      commit = await this.engine.log.entry(since);
    }
    const isRevert = found?.undone.length === own.length && !found.undone.some(({ hasMore }) => hasMore);
    return isRevert ? undefined : found;
  }

  /** The commit that the base had before a time. */
  async #tipAt(time: number, fork: LogEntry): Promise<string> {
    let tip = fork;
    for (let count = 0; tip.committedAt >= time && count < LIMITS.searchedCommits; count++) {
      const parent = await this.engine.log.entry(tip.parents[0]);
      if (!parent) break;
      tip = parent;
    }
    return tip.sha;
  }

  /** The files in which `own` takes back some of what has `landed`. */
  async #undone(landed: Change[], own: Change[]): Promise<UndoneFile[]> {
    const byPath = new Map(own.map((change) => [change.path, change]));
    const found = await Promise.all(
      landed.map(async (change) => {
        const ours = byPath.get(change.path);
        if (!ours) return [];
        const [earlier, theirs, start, result] = await Promise.all(
          [change.before, change.after, ours.before, ours.after].map((blob) => this.#lines(blob)),
        );
        if (!earlier || !theirs || !start || !result) return [];
        await pace();
        const edits = undoneEditsOf({ earlier, landed: theirs, own: result }).filter(undoneIn(start, result));
        if (edits.length === 0) return [];
        const arrived = newLines(earlier, theirs);
        const isWhole = newLines(result, arrived).length === arrived.length;
        const hasMore = newLines([...earlier, ...start], result).length > 0;
        return [{ landed: change, result: ours.after, edits: structuredClone(edits), isWhole, hasMore }];
      }),
    );
    return found.flat();
  }

  async #diff(from: string, to: string): Promise<Change[]> {
    return filesAmong(orThrow(await this.engine.diffs.one({ from, to })));
  }

  /** None for no file, and undefined for one that cannot be read. */
  async #lines(blob: string): Promise<string[] | undefined> {
    if (blob === "") return [];
    const text = await this.sources.text(blob);
    await pace();
    return isReadable(text) ? linesOf(text) : undefined;
  }
}

interface UndoneFile {
  landed: Change;
  /** Its blob in the commit. */
  result: string;
  edits: LineEdit[];
  /** Nothing is left of what landed in it. */
  isWhole: boolean;
  /** The commit also has lines of its own there. */
  hasMore: boolean;
}

/** Those that people write. */
function filesAmong(changes: Change[]): Change[] {
  return changes
    .filter(({ kind, path }) => kind === "file" && !lockCommandOf(path) && !isVendored(path))
    .slice(0, LIMITS.analysedFiles);
}

function placedIn(tip: string[], edit: LineEdit): LineEdit {
  const found = tip.findIndex((_, at) => edit.added.every((line, offset) => tip[at + offset] === line));
  return edit.added.length > 0 && found >= 0 ? { ...edit, to: found } : edit;
}
