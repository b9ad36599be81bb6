import { posix } from "node:path";
import { shellLine } from "../base/wording.js";

/** What brings each lock file up to date with its manifest, and upgrades nothing else. */
const LOCK_COMMANDS = new Map([
  ["package-lock.json", "npm install --package-lock-only"],
  ["npm-shrinkwrap.json", "npm install --package-lock-only"],
  ["yarn.lock", "yarn install"],
  ["pnpm-lock.yaml", "pnpm install --lockfile-only"],
  ["bun.lock", "bun install"],
  ["bun.lockb", "bun install"],
  ["Cargo.lock", "cargo update --workspace"],
  ["go.sum", "go mod tidy"],
  ["poetry.lock", "poetry lock"],
  ["uv.lock", "uv lock"],
  ["Pipfile.lock", "pipenv upgrade"],
  ["Gemfile.lock", "bundle lock"],
  ["composer.lock", "composer update --minimal-changes"],
]);

/** Undefined unless the path is a lock file's. */
export function lockCommandOf(path: string): string | undefined {
  return LOCK_COMMANDS.get(posix.basename(path));
}

/** The same, for a shell at the root of the work tree. */
export function regenerationOf(path: string): string | undefined {
  const [command, folder] = [lockCommandOf(path), posix.dirname(path)];
  return command && (folder === "." ? command : `(${shellLine("cd", `./${folder}`)} && ${command})`);
}

export function isChangelog(path: string): boolean {
  return /^(changelog|changes|history|news|release[-_]?notes)(\.(md|rst|txt|adoc))?$/i.test(posix.basename(path));
}
