import { existsSync, readFileSync, statSync } from "node:fs";
import { mkdir, readdir, rm, utimes, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { MirrorSettings } from "../model/settings.js";
import type { Layout } from "./discover.js";
import { MirrorCollector } from "./mirror-collector.js";
import { MirrorGit, REMOTE } from "./mirror-git.js";
import { HEADS, pullHeadOf, TAGS } from "./refs.js";
import type { GitRunner } from "./runner.js";

/** Its time is when the last whole fetch began. Without it, the mirror is not fit to read. */
const STAMP = "deconflict-fetched";

// Pruning is not atomic with the rest, since one transaction cannot replace the branch `a` by `a/b`.
const FETCH = ["fetch", "--quiet", "--prune", "--update-shallow", "--no-write-fetch-head", "--no-recurse-submodules"];
const REFSPECS = [HEADS, TAGS].map((prefix) => `+${prefix}*:${prefix}*`);

interface Listing {
  /** A line for each branch and tag, sorted. */
  refs: string;
  head: string;
  /** Every ref's object, by its full name. */
  all: Map<string, string>;
}

/** A private bare copy of a remote's branches, tags and open pull requests. Nothing is written before the first `fetch`. */
export class Mirror {
  readonly layout: Layout;
  /** The pull requests to keep, each with the ref that the remote has its head in. */
  pulls = new Map<number, string>();
  readonly #git: MirrorGit;
  readonly #collector: MirrorCollector;
  /** Whether a git may have been killed here since the last whole fetch. */
  #untidy = true;

  constructor(readonly settings: MirrorSettings) {
    const { dir } = settings;
    const config = join(dir, "config");
    const sha256 = existsSync(config) && /objectformat = sha256/.test(readFileSync(config, "utf8"));
    const objectFormat = sha256 ? "sha256" : "sha1";
    this.layout = {
      root: dir,
      gitDir: dir,
      commonDir: dir,
      objectsDir: join(dir, "objects"),
      objectFormat,
      bare: true,
    };
    this.#git = new MirrorGit(settings);
    this.#collector = new MirrorCollector(settings);
  }

  /** The mirror holds all that the remote had at this time. */
  get fetchedAt(): Date | undefined {
    return statSync(join(this.settings.dir, STAMP), { throwIfNoEntry: false })?.mtime;
  }

  /** Must not run twice at once. */
  async fetch(): Promise<void> {
    const { dir, timeoutMs } = this.settings;
    const [began, deadline] = [new Date(), performance.now() + timeoutMs];
    const git = (...args: string[]) => this.#git.run(args, deadline);
    await mkdir(dirname(dir), { recursive: true, mode: 0o700 });
    if (this.#untidy) await this.#tidy();
    this.#untidy = true;

    const theirs = listingOf(await git("ls-remote", "--symref", REMOTE));
    const objectFormat = /^[0-9a-f]{64}/.test(theirs.refs) ? "sha256" : theirs.refs ? "sha1" : this.layout.objectFormat;
    if (!this.fetchedAt || objectFormat !== this.layout.objectFormat) {
      await rm(dir, { recursive: true, force: true });
      await git("init", "--quiet", "--bare", "--template=", `--object-format=${objectFormat}`);
      this.layout.objectFormat = objectFormat;
    }
    const ours = listingOf(await git("ls-remote", "--symref", dir));
    const pulls = new Map([...this.pulls].map(([number, remote]) => [pullHeadOf(number), remote]));
    const moved = [...pulls].filter(
      ([own, remote]) => theirs.all.has(remote) && theirs.all.get(remote) !== ours.all.get(own),
    );
    if (ours.refs !== theirs.refs || moved.length > 0)
      await git(...FETCH, REMOTE, ...REFSPECS, ...moved.map(([own, remote]) => `+${remote}:${own}`));
    for (const name of ours.all.keys())
      if (name.startsWith("refs/pull/") && !pulls.has(name)) await git("update-ref", "-d", name);
    if (ours.head !== theirs.head || !this.fetchedAt) await git("symbolic-ref", "HEAD", theirs.head);

    if (!this.fetchedAt) await writeFile(join(dir, STAMP), "");
    await utimes(join(dir, STAMP), began, began);
    this.#untidy = false;
  }

  /** Repacks the mirror and drops what nothing has reached for long, if that is due. Fetches and checks may go on. */
  collect(): Promise<void> {
    return this.#collector.collect();
  }

  /** Ends the fetch and the collection in progress, and refuses any other. */
  stop(): void {
    this.#git.stop();
    this.#collector.stop();
  }

  /** Removes the mirrors of earlier URLs, and the locks and half packs of a killed git. */
  async #tidy(): Promise<void> {
    const { dir } = this.settings;
    const inside = async (folder: string, wanted: (name: string) => boolean, recursive = false) =>
      (await readdir(folder, { recursive }).catch(() => [])).filter(wanted).map((name) => join(folder, name));
    const isLock = (name: string) => name.endsWith(".lock");
    const leftovers = await Promise.all([
      inside(dirname(dir), (name) => name !== basename(dir)),
      inside(dir, (name) => isLock(name) || name === "packed-refs.new"),
      inside(join(dir, "refs"), isLock, true),
      // The user's config may have made this the mirror's way of keeping refs.
      inside(join(dir, "reftable"), isLock),
      inside(join(dir, "objects", "pack"), (name) => name.startsWith("tmp_")),
    ]);
    await Promise.all(leftovers.flat().map((path) => rm(path, { recursive: true, force: true })));
  }
}

function listingOf(output: string): Listing {
  const refs = output.split("\n").filter((line) => /^[0-9a-f]+\trefs\/(?:heads|tags)\/[^^]+$/.test(line));
  // Where HEAD names no branch, the usual choice of `main` or `master` applies.
  const head = /^ref: (refs\/heads\/\S+)\tHEAD$/m.exec(output)?.[1] ?? `${HEADS}main`;
  const all = new Map([...output.matchAll(/^([0-9a-f]+)\t(\S+)$/gm)].map(([, oid = "", name = ""]) => [name, oid]));
  return { refs: refs.sort().join("\n"), head, all };
}

/** Calls `onMiss` whenever git is asked for a commit that it does not have, whichever part of the service asked. */
export function noticingMisses(run: GitRunner, onMiss: () => void): GitRunner {
  return async (call) => {
    const result = await run(call);
    if (call.args.includes("cat-file") && result.stdout.includes("^{commit} missing\n")) onMiss();
    return result;
  };
}
