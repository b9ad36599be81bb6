import { messageOf } from "../model/errors.js";
import { RULES, type RuleOverride } from "../model/rules.js";
import type { RepoSettings } from "../model/settings.js";
import { readClaim } from "../tasks/input.js";
import { checkServed } from "./per-repo.js";
import { expected, isMap, oneOf, type PathOrigin, text, type ValueReader } from "./values.js";

/** An override as written. Without `repos`, it is for all of them. */
export type ScopedOverride = RuleOverride & { repos?: string[] };

const ENTRY_KEYS = ["rule", "severity", "paths", "repo"];
const severityOf = oneOf("high", "medium", "low", "off");

function ruleOf(value: unknown): RuleOverride["rule"] {
  const name = text(value).trim();
  const rule = name === "*" ? name : RULES.find((known) => known === name.replaceAll("-", "_"));
  if (!rule) throw new Error(`unknown rule '${name}'; the rules are ${RULES.join(", ")}, or "*" for all`);
  return rule;
}

/** An empty list is refused: it could be meant as none or as all. */
function oneOrMore(key: string, value: unknown): unknown[] {
  const items = [value ?? []].flat();
  if (items.length === 0) throw expected(`one or more values for ${key}`, value);
  return items;
}

export function pathsOf(value: unknown): string[] {
  const { paths, warnings } = readClaim(oneOrMore("paths", value).map(text), []);
  if (warnings.length > 0) throw expected("paths relative to the repository's root", value);
  return paths;
}

function overridesOf(entry: unknown, place: PathOrigin): ScopedOverride[] {
  if (!isMap(entry)) throw expected("an entry such as {rule: same_file, severity: off}", entry);
  const unknown = Object.keys(entry).find((key) => !ENTRY_KEYS.includes(key));
  if (unknown !== undefined) throw new Error(`unknown key '${unknown}'; an override takes ${ENTRY_KEYS.join(", ")}`);
  const named = oneOrMore("rule", entry.rule).map(ruleOf);
  try {
    if (!entry.severity) throw expected("a severity: high, medium, low or off", entry.severity);
    // A program that writes YAML 1.1 turns `off` into `false`.
    const severity = entry.severity === "false" ? "off" : severityOf(entry.severity, place);
    const paths = "paths" in entry && { paths: pathsOf(entry.paths) };
    const repos = "repo" in entry && { repos: oneOrMore("repo", entry.repo).map(text) };
    return named.map((rule) => ({ rule, severity, ...paths, ...repos }));
  } catch (cause) {
    throw new Error(`${named.join(", ")}: ${messageOf(cause)}`, { cause });
  }
}

function entriesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isMap(value) || "rule" in value) return [value];
  return Object.entries(value).flatMap(([rule, says]) =>
    [says].flat().map((say) => (isMap(say) ? { ...say, rule } : { rule, severity: say })),
  );
}

/** Reads a list of `{rule, severity, paths, repo}`, or a map from a rule to a severity or to `{severity, paths}`. */
export const rules: ValueReader<ScopedOverride[]> = (value, place) =>
  entriesOf(value).flatMap((entry) => overridesOf(entry, place));

/** The overrides inside one repository's entry. */
export const ownRules: ValueReader<RuleOverride[]> = (value, place) => {
  const overrides = rules(value, place);
  if (overrides.some((override) => override.repos)) throw new Error("'repo' has no place in a repository's own rules");
  return overrides;
};

/** The overrides for each repository, by its name, in the order written. */
export function rulesByRepo(overrides: ScopedOverride[], served: RepoSettings[]): Map<string, RuleOverride[]> {
  for (const name of overrides.flatMap((override) => override.repos ?? [])) checkServed(name, served);
  const rulesOf = (name: string) =>
    overrides.flatMap(({ repos, ...rest }) => (!repos || repos.includes(name) ? rest : []));
  return new Map(served.map(({ name }) => [name, rulesOf(name)]));
}
