import type { TestContext } from "vitest";
import { adviceFor, find, IN_CI } from "../../scripts/programs.mjs";

/** The program's path. Without it the test is skipped, or fails in CI. */
export function needProgram(context: TestContext, program): string {
  const path = find(program);
  if (!path && IN_CI) throw new Error(adviceFor(program));
  return path ?? context.skip(adviceFor(program));
}
