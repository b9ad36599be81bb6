import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { eventually, startService } from "../support/service.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";

function notesOf({ dataDir }) {
  const inbox = join(dataDir, "inbox");
  const names = existsSync(inbox) ? readdirSync(inbox).filter((name) => name.startsWith("INB-")) : [];
  return names.map((name) => readFileSync(join(inbox, name), "utf8"));
}

async function accept(note: string) {
  const [, command] = /Resolve as `accepted`.*?```sh\n(.*?)```/s.exec(note);
  return JSON.parse((await promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH } })).stdout);
}

test("a watched conflict reaches webhooks as it opens, changes and clears, and leaves no note", async () => {
  const events = [];
  const server = createServer(async (request, response) => {
    events.push(await json(request));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { repo, save } = dirtyWorktrees("a", "b");
  const webhooks = [{ url: `http://127.0.0.1:${server.address().port}/`, secret: "example" }];
  const service = await startService(repo, { config: { webhooks } });
  for (const [index, text] of ["from a", "again", "line 3"].entries()) {
    save("a", text);
    await eventually(() => expect(events).toHaveLength(index + 1));
  }
  expect(events).toMatchObject([
    { type: "conflict.detected", data: { source: "watch", blocking: false } },
    { type: "conflict.changed", data: { revision: 2, uncommitted: true } },
    { type: "conflict.cleared" },
  ]);
  expect(notesOf(service)).toEqual([]);
});

test("a note follows the clashing lines, and its commands resolve only those", async () => {
  const { repo, trees, save } = dirtyWorktrees("a", "b");
  const service = await startService(repo);
  await openConflicts(service, 1);
  for (const id of ["a", "b"]) {
    await service.post("/completions", {
      wp_id: id,
      agent: id,
      branch: `agent/${id}`,
      commit_hash: trees[id].commit({}),
    });
  }
  const noteWith = (text: string) =>
    eventually(() => {
      expect(notesOf(service)).toEqual([expect.stringContaining(text)]);
      return notesOf(service)[0];
    });
  const first = await noteWith("revision 1");
  save("b", "a second thought");
  trees.b.commit({});
  const second = await noteWith("a second thought");
  expect(await accept(first)).toMatchObject({ code: "conflict_changed" });
  expect(await accept(second)).toMatchObject({ status: "resolved", source: "watch" });
  const ended = await noteWith("# Ended");

  save("b", "a third thought");
  expect(await openConflicts(service, 1)).toMatchObject([{ blocking: false }]);
  await sleep(500);
  expect(notesOf(service)).toEqual([ended]);
});
