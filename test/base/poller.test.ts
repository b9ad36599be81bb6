import { expect, test, vi } from "vitest";
import { Poller } from "../../src/base/poller.js";
import { ProblemLog } from "../../src/base/problem-log.js";

test.each([
  [{}, ["down", "refused", "back", "down", "back"]],
  [{ firstOnly: true }, ["down", "back", "down", "back"]],
])("with %j, a poller outlives failures and logs %j", async (options, expected) => {
  const lines: string[] = [];
  const note = ({ problem }: { problem?: string }, message: string) => lines.push(problem ?? message);
  const messages = { failing: "cannot poll", recovered: "back" };
  const problems = new ProblemLog({ info: note, warn: note, error: note }, {}, messages, options);
  const failures = ["down", "down", "refused", "", "", "down", ""];
  const step = async () => {
    const failure = failures.shift();
    if (failure) throw new Error(failure);
  };
  const poller = new Poller(step, 1, problems);
  poller.start();
  await vi.waitFor(() => expect(failures).toEqual([]), { timeout: 15_000 });
  await poller.stop();
  expect(lines).toEqual(expected);
});
