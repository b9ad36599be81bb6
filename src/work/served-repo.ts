import { realpath } from "node:fs/promises";
import type { PullFeed, Remote, Repository, View } from "../git/index.js";
import { FORGE, shortName, unreachable } from "../git/index.js";
import { asDeconflictError, DeconflictError, failed, orThrow } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { isPull } from "../model/forge.js";
import type { RepoInfo } from "../model/repo.js";
import type { RepoSettings } from "../model/settings.js";
import type { Work } from "./work.js";

/** A name that requests can use, and the git repository behind it, if there is one. */
export class ServedRepo {
  readonly name: string;
  #directories = { tree: "", paths: new Set<string>() };

  constructor(
    readonly settings: RepoSettings,
    readonly git: Repository | undefined,
    /** Set when `git` is a mirror. */
    readonly remote?: Remote,
    /** Set when it has a forge. */
    readonly pulls?: PullFeed,
  ) {
    this.name = settings.name;
  }

  view<T>(use: (view: View) => Promise<T>, worktree?: string): Promise<T> {
    if (this.git) return this.git.view(use, worktree);
    return Promise.reject(
      new DeconflictError("no_repository", "no git repository is served", {
        hint: "start the service with --repo PATH",
      }),
    );
  }

  /** For work that may land: a mirror is fetched first, as are the pull requests if `names` has one. A failed fetch is an error. */
  async currentView<T>(
    use: (view: View) => Promise<T>,
    worktree?: string,
    names: (string | undefined)[] = [],
  ): Promise<T> {
    await (this.pulls && names.some(isPull) ? this.pulls : this.remote)?.refresh();
    return this.view(use, worktree);
  }

  /** For early warnings: a mirror is fetched only if it lacks one of `names`, and `warn` is told its age. */
  async recentView<T>(
    names: (string | undefined)[],
    warn: (warning: Warning) => void,
    use: (view: View) => Promise<T>,
    worktree?: string,
  ): Promise<T> {
    if (this.remote && (!this.remote.readable || (await this.#lacksAny(names)))) await this.remote.seek();
    // A failure shows in the view's own warning.
    if (this.pulls && names.some(isPull) && (await this.#lacksAny(names.filter(isPull))))
      await this.pulls.refresh().catch(() => {});
    const age = this.remote?.warning();
    if (age) warn(age);
    return this.view(use, worktree);
  }

  #lacksAny(names: (string | undefined)[]): Promise<boolean> {
    const given = names.filter((name) => name !== undefined);
    const requests = given.filter((name) => !name.includes("*")).map((name) => ({ name, role: "topic" as const }));
    return this.view(async (view) => {
      if (given.some((name) => name.includes("*") && view.expand(name).length === 0)) return true;
      return (await view.resolve(requests)).some((found) => failed(found) && found.code === "unresolved_ref");
    });
  }

  baseBranch({ refs }: View): string {
    const name = this.settings.baseBranch ?? refs.baseBranch(this.git?.layout.bare ?? false);
    if (name) return name;
    throw new DeconflictError(
      "no_base_branch",
      `'${this.name}' has no origin/HEAD, main or master to use as its base branch`,
      {
        hint: "send base_ref, or set base_branch",
      },
    );
  }

  /** The newest of a branch and its upstreams, where one contains the other. Conflicts know it by the branch's name either way. */
  async base(view: View, branch = this.baseBranch(view)): Promise<Work> {
    let [base] = (await view.resolve([{ name: branch, role: "base" }])).map(orThrow) as [Work];
    for (const fullName of view.refs.upstreamsOf(base.label ?? "")) {
      const upstream = await upstreamAhead(view, base, fullName);
      if (upstream?.containsLocal) base = { ...upstream.work, label: base.label };
      else if (upstream) base = { ...base, warnings: [upstream.warning] };
    }
    return base;
  }

  /** The base that a request names, exactly as given. Without one it is the target of the topic's pull request, else the default. */
  async baseFor(view: View, name: string | undefined, topic = ""): Promise<Work> {
    if (name === undefined) return this.base(view, view.refs.pullOf(topic)?.target);
    const [base] = (await view.resolve([{ name, role: "base" }])).map(orThrow) as [Work];
    const upstreams = view.refs.upstreamsOf(base.label ?? "");
    const ahead = (await Promise.all(upstreams.map((each) => upstreamAhead(view, base, each)))).find(Boolean);
    return ahead ? { ...base, warnings: [...(base.warnings ?? []), ahead.warning] } : base;
  }

  /** Those of some commits that no ref or worktree reaches. */
  unreachable({ refs, engine }: View, shas: string[]): Promise<Set<string>> {
    const worktrees = async () => (await this.git?.worktrees()) ?? [];
    return unreachable({ refs, shadow: engine.shadow, worktrees }, shas);
  }

  /** The folders that an absolute path in a claim may lie in. */
  async roots(): Promise<string[]> {
    if (!this.git || this.remote) return [];
    const worktrees = await this.git.worktrees().catch(() => []);
    const { root } = this.git.layout;
    const configured = this.settings.path ?? root;
    // The configured path may be the root by way of a link, or a folder below it.
    const alias = (await realpath(configured).catch(() => "")) === root ? configured : root;
    return [...new Set([root, alias, ...worktrees.map(({ path }) => path)])];
  }

  /** Every folder that holds its objects or its work. */
  async folders(): Promise<string[]> {
    return this.git ? [this.git.layout.commonDir, ...(await this.roots())] : [];
  }

  /** The directories of the base tip, as last read. The same set is returned for as long as they stay the same. */
  async directories(open?: View): Promise<ReadonlySet<string>> {
    const read = async (view: View) => {
      const base = await this.base(view);
      if (base.commit.tree === this.#directories.tree) return;
      const found = (await view.engine.objects.directories(base.commit.tree)).map((path) => path.normalize());
      const { paths } = this.#directories;
      const same = found.length === paths.size && found.every((path) => paths.has(path));
      this.#directories = { tree: base.commit.tree, paths: same ? paths : new Set(found) };
    };
    // Task sets must work while the repository is empty or unreadable.
    await (open ? read(open) : this.view(read)).catch(() => {});
    return this.#directories.paths;
  }

  async info(): Promise<RepoInfo> {
    const { root = "", bare = false, objectFormat = "" } = this.git?.layout ?? {};
    const info = {
      name: this.name,
      path: root,
      base_branch: "",
      base_sha: "",
      bare,
      shallow: false,
      object_format: objectFormat,
      error: "",
      ...this.remote?.info(),
    };
    if (!this.git) return info;
    try {
      await this.view(async (view) => {
        info.shallow = view.engine.shadow.inputs.shallow !== "";
        info.base_branch = this.baseBranch(view);
        info.base_sha = (await this.base(view)).commit.sha;
      });
    } catch (error) {
      info.error = asDeconflictError(error).explanation;
    }
    return info;
  }
}

/** An upstream of a branch, if it has commits that the branch lacks. */
async function upstreamAhead(view: View, { name, commit }: Work, fullName: string) {
  if (view.refs.oid(fullName) === commit.sha) return undefined;
  // The forge's branch goes by the name that a fetch would give it.
  const [work] = await view.resolve([{ name: shortName(fullName.replace(FORGE, "origin/")), fullName, role: "base" }]);
  if (!work || failed(work)) return undefined;
  const bases = await view.engine.graph.mergeBases(commit.sha, work.commit.sha).catch((): string[] => []);
  if (bases.includes(work.commit.sha)) return undefined;
  const containsLocal = bases.includes(commit.sha);
  const message = containsLocal
    ? `${name} is behind ${work.name}`
    : `${name} and ${work.name} have diverged, and ${name} was used`;
  return { work, containsLocal, warning: { code: containsLocal ? "base_behind" : "base_diverged", message } };
}
