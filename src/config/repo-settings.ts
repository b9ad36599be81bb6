import type { RepoSettings } from "../model/settings.js";
import { pathsByRepo } from "./per-repo.js";
import { rulesByRepo } from "./rules.js";
import { interpretSetting, readSetting, type Source } from "./sources.js";

/**
 * Adds the top-level settings to each repository's own. `overrides` are the flags and the variables, which beat its own
 * value; that in turn beats the rest of `sources`.
 */
export function withSharedSettings(repos: RepoSettings[], overrides: Source[], sources: Source[]): RepoSettings[] {
  function pathSetting(key: "tasks_file" | "completions_dir") {
    const paths = (from: Source[]) => interpretSetting(key, from, (entries) => pathsByRepo(entries ?? [], repos));
    const [forced, shared] = [paths(overrides), paths(sources)];
    return (name: string, own: string | undefined) => forced.get(name) ?? own ?? shared.get(name);
  }

  const tasksFileOf = pathSetting("tasks_file");
  const completionsDirOf = pathSetting("completions_dir");
  const sharedRules = interpretSetting("rules", sources, (written) => rulesByRepo(written ?? [], repos));
  const sharedGroups = readSetting("config_groups", sources) ?? [];
  const sharedVerifiers = readSetting("verifiers", sources) ?? [];
  return repos.map((repo) => {
    // A repository's own verifier replaces a shared one of its name.
    const verifiers = new Map([...sharedVerifiers, ...(repo.verifiers ?? [])].map((each) => [each.name, each]));
    const rules = [...(sharedRules.get(repo.name) ?? []), ...(repo.rules ?? [])];
    const groups = [...sharedGroups, ...(repo.configGroups ?? [])];
    return {
      ...repo,
      baseBranch: readSetting("base_branch", overrides) ?? repo.baseBranch ?? readSetting("base_branch", sources),
      logical: readSetting("logical", overrides) ?? repo.logical ?? readSetting("logical", sources),
      mergeLike: readSetting("merge_like", overrides) ?? repo.mergeLike ?? readSetting("merge_like", sources),
      watch: readSetting("watch", overrides) ?? repo.watch ?? readSetting("watch", sources),
      idleAfterMs: readSetting("idle_after", overrides) ?? repo.idleAfterMs ?? readSetting("idle_after", sources),
      tasksFile: tasksFileOf(repo.name, repo.tasksFile),
      completionsDir: completionsDirOf(repo.name, repo.completionsDir),
      rules: rules.length > 0 ? rules : undefined,
      configGroups: groups.length > 0 ? groups : undefined,
      verifiers: verifiers.size > 0 ? [...verifiers.values()] : undefined,
      typescript: readSetting("typescript", overrides) ?? repo.typescript ?? readSetting("typescript", sources),
    };
  });
}
