import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import { perOwner } from "../base/collections.js";
import type { Attempt } from "../model/errors.js";
import { asDeconflictError, DeconflictError, failed } from "../model/errors.js";
import type { RefTable } from "./refs.js";
import { HEADS } from "./refs.js";
import type { Resolved } from "./resolve.js";
import type { GitRunner } from "./runner.js";
import type { Shadow } from "./shadow.js";
import { TreeWatcher } from "./tree-watcher.js";
import type { LinkedWorktree } from "./worktree-list.js";
import {
  busy,
  findWorktree,
  lineOf,
  linkedWorktrees,
  mainWorktree,
  matchingWorktrees,
  THIS_WORKTREE,
} from "./worktree-list.js";
import type { SnapshotSource, WorktreeSnapshot } from "./worktree-snapshot.js";
import { askAboutHead, readSnapshot } from "./worktree-snapshot.js";

/** A worktree, with what it has checked out. In the middle of a rebase, that is the branch as it was before. */
export interface Checkout extends LinkedWorktree {
  branch?: string;
  /** Empty on an unborn branch. */
  head: string;
}

/** A watcher can miss an event, so even a silent worktree is read again after this long, or up to twice as long. */
const REREAD_MS = 5 * 60_000;
/** How old a reading may be, for the service's own watching, where silence proves nothing. */
const POLL_MS = 10_000;
/** How long work that is only in flight is waited for, once its turn has come. */
const PATIENCE_MS = 10_000;

/** What the file `HEAD` holds where the refs are in a reftable. */
const REFTABLE_HEAD = `${HEADS}.invalid`;

/** When the settings that all worktrees share last changed. Each view has a source of its own. */
const sharedSettingsOf = perOwner(({ layout }: SnapshotSource) =>
  ["config", "info/exclude"].map((name) => statSync(join(layout.commonDir, name), { throwIfNoEntry: false })?.mtimeMs),
);

interface Reading {
  /** All that it depends on, besides the worktree's own files. */
  key: string;
  shadow: Shadow;
  result: Promise<Attempt<WorktreeSnapshot>>;
  /** Settles if it takes too long. Absent once it is over. */
  late?: Promise<DeconflictError>;
  /** The result, or an error once this reading or the one ahead of it has taken too long. */
  inTime: Promise<Attempt<WorktreeSnapshot>>;
  /** Undefined while it waits for its turn. */
  startedAt?: number;
  goodForMs: number;
  tree?: string;
}

/** Reads a repository's worktrees. With `onChange`, it watches those that it has read, and reads one again only when it has changed. */
export class WorktreeReader {
  readonly #known = new Map<string, { folder?: string; watcher?: TreeWatcher; reading?: Reading }>();
  readonly #heads = new Map<string, { tables: string; head: string }>();
  // Leaves git slots for other requests, and bounds the index copies on disk.
  readonly #limit = pLimit(2);
  onChange: (() => void) | undefined;

  constructor(private readonly run: GitRunner) {}

  async checkoutOf(worktree: LinkedWorktree, refs: RefTable): Promise<Checkout> {
    const head = await this.#headOf(worktree);
    const target = head.startsWith(HEADS) ? head : (beforeRebase(worktree) ?? head);
    if (!target.startsWith(HEADS)) return { ...worktree, head: /^[0-9a-f]{40,64}$/.test(target) ? target : "" };
    return { ...worktree, branch: target.slice(HEADS.length), head: refs.oid(target) ?? "" };
  }

  /** `maxAgeMs` applies where silence proves nothing. */
  read(source: SnapshotSource, checkout: Checkout, maxAgeMs: number): Reading {
    const known = this.#entryOf(checkout);
    const { watcher, reading: last } = known;
    const key = JSON.stringify([checkout, sharedSettingsOf(source)]);
    const isSilent =
      last?.key === key &&
      last.shadow === source.shadow &&
      (last.startedAt === undefined || watcher?.hasChanged === false);
    const age = performance.now() - (last?.startedAt ?? Number.POSITIVE_INFINITY);
    if (isSilent && age < Math.min(last.goodForMs, watcher?.isReliable ? Number.POSITIVE_INFINITY : maxAgeMs))
      return last;

    let giveUp = (_error: DeconflictError) => {};
    const late = new Promise<DeconflictError>((resolve) => (giveUp = resolve));
    const readNow = async () => {
      reading.startedAt = performance.now();
      if (watcher) watcher.hasChanged = false;
      const timer = setTimeout(() => giveUp(busy(checkout.label, "takes long to read")), PATIENCE_MS).unref();
      const snapshot = await readSnapshot(source, checkout, watcher).catch(asDeconflictError);
      clearTimeout(timer);
      reading.late = undefined;
      if (failed(snapshot)) {
        // The failure may have come before every folder was watched.
        reading.goodForMs = snapshot.code === "worktree_too_large" ? POLL_MS * 6 : 0;
        return snapshot;
      }
      reading.tree = snapshot.commit.tree;
      if (watcher && isSilent && last.tree && last.tree !== reading.tree && !watcher.hasChanged)
        watcher.isReliable = false;
      return snapshot;
    };
    // One reading at a time, since each counts on the watches that the one before it set.
    const result = Promise.resolve(last?.result).then(() => this.#limit(readNow));
    const reading: Reading = {
      key,
      shadow: source.shadow,
      result,
      late,
      inTime: Promise.race([result, late, last?.late ?? late]),
      goodForMs: REREAD_MS * (1 + Math.random()),
    };
    known.reading = reading;
    return reading;
  }

  /** Stops watching all but these. */
  keepOnly(worktrees: LinkedWorktree[]): void {
    const kept = new Set(worktrees.map(({ gitDir }) => gitDir));
    for (const [gitDir, { watcher }] of this.#known) {
      if (kept.has(gitDir)) continue;
      watcher?.close();
      this.#known.delete(gitDir);
      this.#heads.delete(gitDir);
    }
  }

  #entryOf(worktree: LinkedWorktree) {
    const known = this.#known.get(worktree.gitDir) ?? {};
    // No event tells that a folder above the worktree was moved or mounted over.
    const folder = `${inodeOf(worktree.path)} ${worktree.path}`;
    if (this.onChange && known.folder !== folder) {
      known.folder = folder;
      known.watcher?.close();
      known.watcher = new TreeWatcher(worktree, this.onChange);
    }
    this.#known.set(worktree.gitDir, known);
    return known;
  }

  /** A full ref name or a commit id. A reftable has it in no plain file, so git is asked whenever its tables change. */
  async #headOf(worktree: LinkedWorktree): Promise<string> {
    const { gitDir } = worktree;
    const written = lineOf(join(gitDir, "HEAD")).replace(/^ref: /, "");
    if (written !== REFTABLE_HEAD) return written;
    const tables = lineOf(join(gitDir, "reftable/tables.list"));
    const known = this.#heads.get(gitDir);
    if (known?.tables === tables) return known.head;
    const ask = (...command: string[]) => askAboutHead(this.run, worktree, ...command).catch(() => "");
    const head = (await ask("symbolic-ref")) || (await ask("rev-parse", "--verify"));
    this.#heads.set(gitDir, { tables, head });
    return head;
  }
}

/** What a worktree had checked out before the rebase that has detached it. */
function beforeRebase({ gitDir }: LinkedWorktree): string | undefined {
  const rebase = ["rebase-merge", "rebase-apply"]
    .map((name) => join(gitDir, name))
    .find((dir) => existsSync(join(dir, "head-name")));
  const name = rebase && lineOf(join(rebase, "head-name"));
  return name ? (name.startsWith(HEADS) ? name : lineOf(join(rebase, "orig-head"))) : undefined;
}

function inodeOf(path: string): number | undefined {
  try {
    return statSync(path).ino;
  } catch {
    return undefined;
  }
}

/** The worktrees of one view. Each is read once, so all its names stand for one commit. */
export class Worktrees {
  readonly #readings = new Map<string, Reading>();
  #heard: Promise<void> | undefined;
  #linked: LinkedWorktree[] | undefined;
  #checkouts: Promise<Checkout[]> | undefined;

  constructor(
    private readonly reader: WorktreeReader,
    private readonly source: SnapshotSource & { refs: RefTable },
    /** The path that `worktree:.` stands for. */
    private readonly here: string,
  ) {}

  /** The linked worktrees that match a pattern. */
  expand(pattern: string): { name: string }[] {
    return matchingWorktrees(this.#all, pattern).map(({ label }) => ({ name: label }));
  }

  /** The linked worktrees, then the main one. No file of theirs is read. */
  checkouts(): Promise<Checkout[]> {
    const all = () => [...this.#all, ...mainWorktree(this.source.layout)];
    this.#checkouts ??= Promise.all(all().map((worktree) => this.reader.checkoutOf(worktree, this.source.refs)));
    return this.#checkouts;
  }

  /** The linked worktree that a name stands for. */
  async find(name: string): Promise<Checkout> {
    const here =
      name === THIS_WORKTREE &&
      [...this.#all, ...mainWorktree(this.source.layout)].find(({ path }) => path === this.here);
    return this.reader.checkoutOf(here || findWorktree(this.#all, name), this.source.refs);
  }

  async resolve(name: string): Promise<Attempt<Resolved>> {
    const snapshot = await this.find(name)
      .then((checkout) => this.#read(checkout, 0))
      .then(({ result }) => result, asDeconflictError);
    if (!failed(snapshot)) return { name, ...snapshot };
    const { code, message, hint } = snapshot;
    return new DeconflictError(code, message.includes(name) ? message : `cannot read '${name}': ${message}`, { hint });
  }

  /** For a worktree that nobody named: one that is slow to read is an error. `inBackground` allows an older reading. */
  async snapshot(checkout: Checkout, inBackground = false): Promise<Attempt<WorktreeSnapshot>> {
    return (await this.#read(checkout, inBackground ? POLL_MS : 0)).inTime;
  }

  async #read(checkout: Checkout, maxAgeMs: number): Promise<Reading> {
    // Two turns span one whole poll for events, so every save from before this view has been heard.
    this.#heard ??= nextTurn().then(() => nextTurn());
    await this.#heard;
    const reading = this.#readings.get(checkout.gitDir) ?? this.reader.read(this.source, checkout, maxAgeMs);
    this.#readings.set(checkout.gitDir, reading);
    return reading;
  }

  get #all(): LinkedWorktree[] {
    if (!this.#linked) {
      this.#linked = linkedWorktrees(this.source.layout);
      this.reader.keepOnly([...this.#linked, ...mainWorktree(this.source.layout)]);
    }
    return this.#linked;
  }
}
