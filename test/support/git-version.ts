import { gitVersion, isAtLeast } from "../../src/git/discover.js";
import { runGit } from "./engine.js";

const version = await gitVersion(runGit);

export const gitIsAtLeast = (major, minor) => isAtLeast(version, { major, minor });

/** Skips a test on an older git, except where `.ci/run` has promised a recent one. */
export function needGit(context, major, minor) {
  if (gitIsAtLeast(major, minor)) return;
  const reason = `needs git ${major}.${minor} or later, and this is ${version}`;
  if (process.env.REQUIRE_RECENT_GIT) throw new Error(reason);
  context.skip(reason);
}
