import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Warning } from "../model/finding.js";
import { PULL, type PullRequest } from "../model/forge.js";
import { decodePath } from "./bytes.js";
import type { Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import type { GitRunner } from "./runner.js";

export const HEADS = "refs/heads/";
export const TAGS = "refs/tags/";
export const REMOTES = "refs/remotes/";
export const ORIGIN = "refs/remotes/origin/";
/** A local repository's view of the forge's branches, which lie in the data folder. */
export const FORGE = "refs/forge/";
const PULL_HEAD = /^refs\/(?:pull|merge-requests)\/(\d+)\/head$/;
const NOWHERE = "0".repeat(40);

export const pullHeadOf = (number: number | string): string => `refs/pull/${number}/head`;

export interface OpenPull extends PullRequest {
  /** What its work is called: its branch, or `pr:N` where that is not its own. */
  work: string;
}

/** What a forge adds to a repository's own refs. */
export interface ForgeRefs {
  /** Further lines of the listing, which change whenever anything here does. */
  listing: string;
  pulls: OpenPull[];
  /** Where the objects of those lines are. */
  objectsDir?: string;
  /** Why this may not be what the forge has now. */
  problem?: string;
}

/** One line of the listing. */
interface Ref {
  oid: string;
  fullName: string;
  target: string;
  upstream: string;
  isHead: boolean;
  /** The name of a local branch, where that cannot be read as anything else but a tag. */
  branch: string | undefined;
}

function refOf(line: string): Ref {
  // A copy, since a slice that is cached somewhere would keep the whole listing in memory.
  const fields = JSON.parse(JSON.stringify(line.split(" "))) as string[];
  const [oid = "", fullName = "", target = "", upstream = "", mark] = fields;
  const branch = target ? undefined : /^refs\/heads\/(?!refs\/|[0-9a-fA-F]{40})(.+)/s.exec(fullName)?.[1];
  return { oid, fullName, target, upstream, isHead: mark === "*", branch };
}

/** Every ref of a repository at one moment. */
export class RefTable {
  /** By line. Few lines change from one table to the next. */
  readonly #byLine = new Map<string, Ref>();
  readonly #branches = new Map<string, Ref>();
  readonly #targets = new Map<string, string>();
  readonly #symbolic = new Map<string, string>();
  readonly #upstreams = new Map<string, string>();
  #head: string | undefined;
  #branchesByTip: Map<string, string[]> | undefined;

  private constructor(
    /** Equal for two tables exactly when no ref moved. */
    readonly listing: string,
    readonly forge?: ForgeRefs,
    previous?: RefTable,
  ) {
    const known = previous ? previous.#byLine : undefined;
    const tags: string[] = [];
    for (const line of listing.split("\n")) {
      const ref = known?.get(line) ?? refOf(line);
      this.#byLine.set(line, ref);
      const { oid, fullName, target, upstream, isHead, branch } = ref;
      if (!fullName) continue;
      this.#targets.set(fullName, oid);
      if (target) this.#symbolic.set(fullName, target);
      if (upstream) this.#upstreams.set(fullName, upstream);
      if (isHead) this.#head = fullName;
      if (branch) this.#branches.set(branch, ref);
      else if (fullName.startsWith(TAGS)) tags.push(fullName);
    }
    for (const tag of tags) this.#branches.delete(tag.slice(TAGS.length));
  }

  /** Reads afresh. `previous` only saves parsing the same listing again. */
  static async read(run: GitRunner, { commonDir }: Layout, previous?: RefTable, forge?: ForgeRefs): Promise<RefTable> {
    // None of these fields opens an object, so one broken ref cannot hide the others.
    const upstream = mayNameUpstreams(commonDir) ? "%(upstream)" : "";
    const args = [
      `--git-dir=${commonDir}`,
      "for-each-ref",
      `--format=%(objectname) %(refname) %(symref) ${upstream} %(HEAD)`,
    ];
    const result = await run({ args, cwd: commonDir });
    // A damaged ref is listed as pointing nowhere, so that it is an error rather than a branch that does not exist.
    const damaged = [...result.stderr.matchAll(/ignoring broken ref (\S+)/g)].map(([, name]) => `${NOWHERE} ${name}\n`);
    const listing = decodePath(outputOf(result)) + damaged.join("") + (forge?.listing ?? "");
    return previous?.listing === listing ? previous : new RefTable(listing, forge, previous);
  }

  oid(fullName: string): string | undefined {
    return this.#targets.get(fullName);
  }

  /** The local branch with this name, unless the name can mean anything else. */
  localBranch(name: string): Pick<Ref, "oid" | "fullName"> | undefined {
    return this.#branches.get(name);
  }

  /** What a local branch follows: the remote branch that it is set to, else its namesake on `origin`; then the forge's. */
  upstreamsOf(branch: string): string[] {
    const upstream = this.#upstreams.get(HEADS + branch) ?? ORIGIN + branch;
    const names = [...(upstream.startsWith(REMOTES) ? [upstream] : []), FORGE + branch];
    return this.oid(HEADS + branch) ? names.filter((name) => this.oid(name)) : [];
  }

  /** The open pull request that `pr:N` or a branch's name stands for. */
  pullOf(name: string): OpenPull | undefined {
    return this.forge?.pulls.find(({ number, work }) => name === work || name === PULL + number);
  }

  /** The ref behind `pr:N`. With no forge, it is whatever the repository has fetched itself. */
  pullRef(name: string): string | undefined {
    const number = name.slice(PULL.length);
    if (!/^\d+$/.test(number) || (this.forge && !this.pullOf(name))) return undefined;
    return [pullHeadOf(number), `refs/merge-requests/${number}/head`].find((fullName) => this.oid(fullName));
  }

  /** The forge's own tip of a branch. */
  pushedRef(branch: string): string {
    return (this.forge?.objectsDir ? FORGE : HEADS) + branch;
  }

  /** Why some pull requests may be missing or out of date. */
  forgeWarnings(): Warning[] {
    const unfetched = this.forge?.pulls.find(({ number }) => !this.oid(pullHeadOf(number)));
    const message =
      this.forge?.problem ?? (unfetched && `the commits of ${PULL}${unfetched.number} have not been fetched`);
    return message ? [{ code: "forge_unavailable", message }] : [];
  }

  /** The tips that people with write access made: all but the heads of pull requests that are closed or from a fork. */
  trustedTips(): string[] {
    const isTrusted = (name: string) => {
      const number = PULL_HEAD.exec(name)?.[1];
      return !number || this.pullOf(PULL + number)?.isFork === false;
    };
    return [...this.#targets].flatMap(([name, oid]) => (oid !== NOWHERE && isTrusted(name) ? oid : []));
  }

  /** What every ref points at. */
  tips(): string[] {
    return [...new Set(this.#targets.values())].filter((oid) => oid !== NOWHERE);
  }

  /** The branches whose tip is this commit. A remote branch stands in for a missing local one. */
  branchesAt(sha: string): string[] {
    if (!this.#branchesByTip) {
      this.#branchesByTip = new Map();
      for (const { name, fullName } of this.expand("*")) {
        const tip = this.oid(fullName) ?? "";
        this.#branchesByTip.set(tip, [...(this.#branchesByTip.get(tip) ?? []), name]);
      }
    }
    return this.#branchesByTip.get(sha) ?? [];
  }

  /** The ref that `fullName` stands for: itself, unless it is symbolic. */
  follow(fullName: string): string {
    return this.#symbolic.get(fullName) ?? fullName;
  }

  /** Branches that match a pattern in which `*` is any text, `/` included. A remote branch stands in for a missing local one. */
  expand(pattern: string): { name: string; fullName: string }[] {
    const parts = pattern.split("*");
    if (pattern.startsWith(PULL)) return this.#pullsMatching(parts);
    const prefixes = pattern.startsWith("refs/") ? [""] : parts[0] ? [HEADS, REMOTES, ORIGIN] : [HEADS, ORIGIN];
    const matches = new Map<string, string>();
    for (const prefix of prefixes) {
      for (const fullName of this.#targets.keys()) {
        if (!fullName.startsWith(prefix) || this.#symbolic.has(fullName)) continue;
        const name = fullName.slice(prefix.length);
        if (!matches.has(name) && matchesParts(name, parts)) matches.set(name, fullName);
      }
    }
    return [...matches].map(([name, fullName]) => ({ name, fullName })).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  #pullsMatching(parts: string[]): { name: string; fullName: string }[] {
    const numbers =
      this.forge?.pulls.map(({ number }) => number) ??
      [...this.#targets.keys()].flatMap((name) => PULL_HEAD.exec(name)?.[1] ?? []).map(Number);
    return [...new Set(numbers)]
      .sort((a, b) => a - b)
      .map((number) => ({ name: PULL + number, fullName: this.pullRef(PULL + number) ?? pullHeadOf(number) }))
      .filter(({ name }) => matchesParts(name, parts));
  }

  /** Where work lands unless told otherwise. What a work tree has checked out plays no part. */
  baseBranch(bare: boolean): string | undefined {
    if (bare && this.#head) return this.#head.slice(HEADS.length);
    const named = this.#symbolic.get(`${ORIGIN}HEAD`);
    if (named?.startsWith(ORIGIN)) return named.slice(ORIGIN.length);
    return ["main", "master"].find((name) => this.oid(HEADS + name) ?? this.oid(ORIGIN + name));
  }
}

/** git takes a third longer when it is asked for them, and a mirror has none. */
function mayNameUpstreams(commonDir: string): boolean {
  try {
    return /\[\s*(branch|include)|worktreeconfig/i.test(readFileSync(join(commonDir, "config"), "latin1"));
  } catch {
    return true;
  }
}

/** `refs/heads/agent/a` is known as `agent/a`. */
export function shortName(fullName: string): string {
  return fullName.replace(/^refs\/(?:heads|tags|remotes)\//, "");
}

/** Takes the leftmost match of each part between stars, which needs no backtracking. */
export function matchesParts(name: string, parts: string[]): boolean {
  const [first = "", last = ""] = [parts[0], parts.at(-1)];
  if (!name.startsWith(first) || !name.endsWith(last)) return false;
  let at = first.length;
  for (const part of parts.slice(1, -1)) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return at <= name.length - last.length;
}
