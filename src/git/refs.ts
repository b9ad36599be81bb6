import { decodePath } from "./bytes.js";
import type { Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import type { GitRunner } from "./runner.js";

export const HEADS = "refs/heads/";
export const TAGS = "refs/tags/";
export const REMOTES = "refs/remotes/";
export const ORIGIN = "refs/remotes/origin/";
const NOWHERE = "0".repeat(40);

/** Every ref of a repository at one moment. */
export class RefTable {
  readonly #targets = new Map<string, string>();
  readonly #symbolic = new Map<string, string>();
  readonly #upstreams = new Map<string, string>();
  #head: string | undefined;
  #branchesByTip: Map<string, string[]> | undefined;

  private constructor(
    /** Equal for two tables exactly when no ref moved. */
    readonly listing: string,
  ) {
    for (const line of listing.split("\n")) {
      const [oid = "", name, target, upstream, mark] = line.split(" ");
      if (!name) continue;
      this.#targets.set(name, oid);
      if (target) this.#symbolic.set(name, target);
      if (upstream) this.#upstreams.set(name, upstream);
      if (mark === "*") this.#head = name;
    }
  }

  /** Reads afresh. `previous` only saves parsing the same listing again. */
  static async read(run: GitRunner, { commonDir }: Layout, previous?: RefTable): Promise<RefTable> {
    // None of these fields opens an object, so one broken ref cannot hide the others.
    const args = [
      `--git-dir=${commonDir}`,
      "for-each-ref",
      "--format=%(objectname) %(refname) %(symref) %(upstream) %(HEAD)",
    ];
    const result = await run({ args, cwd: commonDir });
    // A damaged ref is listed as pointing nowhere, so that it is an error rather than a branch that does not exist.
    const damaged = [...result.stderr.matchAll(/ignoring broken ref (\S+)/g)].map(([, name]) => `${NOWHERE} ${name}\n`);
    const listing = decodePath(outputOf(result)) + damaged.join("");
    return previous?.listing === listing ? previous : new RefTable(listing);
  }

  oid(fullName: string): string | undefined {
    return this.#targets.get(fullName);
  }

  /** The remote branch that a local one follows: the one that it is set to, else its namesake on `origin`. */
  upstreamOf(branch: string): string | undefined {
    const upstream = this.#upstreams.get(HEADS + branch) ?? ORIGIN + branch;
    return this.oid(HEADS + branch) && upstream.startsWith(REMOTES) && this.oid(upstream) ? upstream : undefined;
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

  /** Where work lands unless told otherwise. What a work tree has checked out plays no part. */
  baseBranch(bare: boolean): string | undefined {
    if (bare && this.#head) return this.#head.slice(HEADS.length);
    const named = this.#symbolic.get(`${ORIGIN}HEAD`);
    if (named?.startsWith(ORIGIN)) return named.slice(ORIGIN.length);
    return ["main", "master"].find((name) => this.oid(HEADS + name) ?? this.oid(ORIGIN + name));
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
