import type { Repository, View } from "../git/repository.js";
import { asDeconflictError, DeconflictError, failed } from "../model/errors.js";
import type { RepoInfo } from "../model/repo.js";

/** A name that requests can use, and the git repository behind it, if there is one. */
export class ServedRepo {
  constructor(
    readonly name: string,
    readonly git: Repository | undefined,
    private readonly configuredBase: string | undefined,
  ) {}

  view<T>(use: (view: View) => Promise<T>, worktree?: string): Promise<T> {
    if (this.git) return this.git.view(use, worktree);
    return Promise.reject(
      new DeconflictError("no_repository", "no git repository is served", {
        hint: "start the service with --repo PATH",
      }),
    );
  }

  baseBranch({ refs }: View): string {
    const name = this.configuredBase ?? refs.baseBranch(this.git?.layout.bare ?? false);
    if (name) return name;
    throw new DeconflictError(
      "no_base_branch",
      `'${this.name}' has no origin/HEAD, main or master to use as its base branch`,
      {
        hint: "send base_ref, or set base_branch",
      },
    );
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
    };
    if (!this.git) return info;
    try {
      await this.view(async (view) => {
        info.shallow = view.engine.shadow.inputs.shallow !== "";
        info.base_branch = this.baseBranch(view);
        const [base] = await view.resolve([{ name: info.base_branch, role: "base" }]);
        if (failed(base)) throw base;
        info.base_sha = base?.commit.sha ?? "";
      });
    } catch (error) {
      info.error = asDeconflictError(error).explanation;
    }
    return info;
  }
}
