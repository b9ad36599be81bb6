import { append } from "../../base/collections.js";
import { DeconflictError } from "../../model/errors.js";
import type { ClaimPair } from "../../model/task.js";
import { type Entry, EntrySet, sharedFiles } from "./entries.js";
import { Budget, CLAIM_LIMITS } from "./limits.js";
import { partitionPoint } from "./sorted.js";

export interface Claim {
  id: string;
  files: string[];
}

export interface ClaimPairs {
  pairs: ClaimPair[];
  truncated: boolean;
}

/** An overlapped entry, and what to show for the overlap. */
type Link = [other: Entry, shared: string[]];

/** The claims of a set of tasks, arranged so that finding overlaps does not compare every pair. */
export class ClaimIndex {
  /** Sorted by id. Elsewhere a task is its position here. */
  readonly #claims: Claim[];
  readonly #entries: EntrySet;
  readonly #isDirectory: (path: string) => boolean;

  constructor(claims: Iterable<Claim>, isDirectory: (path: string) => boolean = () => false) {
    const byId = new Map<string, string[][]>();
    for (const { id, files } of claims) append(byId, id, files);
    this.#claims = [...byId.keys()].sort().map((id) => ({ id, files: distinct(byId.get(id) ?? []) }));
    this.#isDirectory = isDirectory;
    this.#entries = new EntrySet(holdersOf(this.#claims.map(({ files }) => files)), isDirectory);
  }

  /**
   * The overlapping pairs in order, or the first of them: `max` at most, and fewer past `CLAIM_LIMITS`.
   * They are found in that order too, so the pairs after the cut cost nothing.
   */
  pairs(max: number): ClaimPairs {
    const pairs: ClaimPair[] = [];
    const budget = new Budget();
    const known = new Map<Entry, Link[]>();
    let shown = 0;
    for (const [task, { id, files }] of this.#claims.entries()) {
      const links = files.map((text) => this.#laterLinks(text, task, known, budget));
      if (budget.spent) return { pairs, truncated: true };
      for (const [other, lists] of byHolder(links, task + 1, max - pairs.length + 1)) {
        if (pairs.length >= max || shown >= CLAIM_LIMITS.sharedFiles) return { pairs, truncated: true };
        const shared = distinct(lists).sort();
        shown += shared.length;
        pairs.push({ task_a: id, task_b: this.#idOf(other), shared_files: shared });
      }
    }
    return { pairs, truncated: false };
  }

  /** The shared files of each task that a candidate's claim overlaps. Throws `too_large` past the limit on work. */
  against(files: string[]): Map<string, string[]> {
    const isDirectory = (path: string) => this.#entries.hasBelow(path) || this.#isDirectory(path);
    const candidate = new EntrySet(holdersOf([distinct([files])]), isDirectory).all;
    const revealed = this.#directoriesRevealedBy(candidate);
    const budget = new Budget();
    const links = candidate.flatMap((entry) => [
      linksOf(entry, this.#entries, budget, ({ text }) => !revealed.get(text)),
      linksOf(entry, revealed, budget, () => true),
    ]);
    if (budget.spent) {
      throw new DeconflictError("too_large", "the claim takes too many comparisons with the globs already claimed", {
        hint: "claim fewer globs, or start them with a directory",
        field: "files",
      });
    }
    return this.#byId(links);
  }

  /** Those of some real file paths that each task's claim covers, sorted. */
  covering(paths: string[]): Map<string, string[]> {
    const links = paths.map((path) =>
      this.#entries.covering(path.normalize("NFC")).map((entry): Link => [entry, [path]]),
    );
    return this.#byId(links);
  }

  /** The overlaps of one entry with the tasks after `task`. Later holders of the entry reuse them. */
  #laterLinks(text: string, task: number, known: Map<Entry, Link[]>, budget: Budget): Link[] {
    const entry = this.#entries.get(text);
    if (!entry || budget.spent) return [];
    const heldLater = ({ holders }: Entry) => (holders.at(-1) ?? task) > task;
    const links = known.get(entry) ?? linksOf(entry, this.#entries, budget, heldLater);
    if (heldLater(entry)) known.set(entry, links);
    budget.spend(links.length);
    return links;
  }

  /** Entries that passed for files until the candidate claimed something below them. */
  #directoriesRevealedBy(candidate: Entry[]): EntrySet {
    const holders = new Map<string, number[]>();
    for (const { prefix } of candidate.flatMap(({ patterns }) => patterns)) {
      for (const entry of this.#entries.above(prefix)) {
        if (entry.kind === "file") holders.set(entry.text, entry.holders);
      }
    }
    return new EntrySet(holders, () => true);
  }

  #byId(links: Link[][]): Map<string, string[]> {
    const found = byHolder(links, 0, this.#claims.length);
    return new Map(found.map(([task, lists]) => [this.#idOf(task), distinct(lists).sort()]));
  }

  #idOf(task: number): string {
    return this.#claims[task]?.id ?? "";
  }
}

function linksOf(entry: Entry, among: EntrySet, budget: Budget, wanted: (other: Entry) => boolean): Link[] {
  const links: Link[] = [];
  if (budget.spent) return links;
  for (const other of among.overlapping(entry, budget, wanted)) {
    if (!budget.spent) links.push([other, sharedFiles(entry, other, budget)]);
  }
  return links;
}

/** What is shared with each task from position `first` on, in order. Only the leading `count` are complete. */
function byHolder(links: Link[][], first: number, count: number): [task: number, shared: string[][]][] {
  const byEntry = new Map<Entry, string[][]>();
  for (const list of links) for (const [entry, shared] of list) append(byEntry, entry, shared);
  const byTask = new Map<number, string[][]>();
  for (const [{ holders }, lists] of byEntry) {
    const from = partitionPoint(holders.length, (at) => (holders[at] ?? first) < first);
    const shared = distinct(lists);
    for (const task of holders.slice(from, from + count)) append(byTask, task, shared);
  }
  return [...byTask].sort(([a], [b]) => a - b);
}

function holdersOf(claims: string[][]): Map<string, number[]> {
  const holders = new Map<string, number[]>();
  for (const [task, files] of claims.entries()) for (const text of files) append(holders, text, task);
  return holders;
}

function distinct(lists: string[][]): string[] {
  const texts = new Set<string>();
  for (const list of lists) for (const text of list) texts.add(text);
  return [...texts];
}
