import { join } from "node:path";
import { expect } from "vitest";
import { tempDir } from "../repo.js";
import { eventually, startService } from "../service.js";
import { createProject } from "../watching.js";

/** The service over a forge's project: mirrored from its URL, or with `local` a clone of it. `repo` is where people work. */
export async function serveForge(
  forge,
  { local = false, report = ["status", "comment"], files = {}, config = {}, entry = {}, own = {} } = {},
) {
  const repo = createProject(files);
  await forge.push(repo.path, "main");
  if (local) repo.git("remote", "add", "origin", forge.cloneUrl);
  const place = local ? { path: repo.path } : { url: forge.cloneUrl };
  const repos = [{ name: "shop", ...place, ...entry, forge: { ...forge.config, report, ...own } }];
  const options = {
    config: { repos, fetch_interval: "1s", ...config },
    env: forge.env,
    dataDir: join(tempDir(), "data"),
  };
  let service = await startService(undefined, options);
  const items = async (path: string) => (await service.get(path)).body.items;

  return {
    repo,
    options,
    items,
    get service() {
      return service;
    },
    ask: async (path: string, body = {}) => (await service.post(path, body)).body,
    async restart(meanwhile = async () => {}) {
      await service.stop();
      await meanwhile();
      service = await startService(undefined, options);
    },
    /** Commits on a branch, pushes it, and opens a pull request. A fork's branch is not kept here. */
    async propose(head: string, changes: object, { base = "main", fork = false, draft = false } = {}) {
      const sha = repo.branch(head, changes, base);
      await forge.push(repo.path, head, { fork });
      if (fork) repo.git("branch", "-D", head);
      return { sha, number: await forge.open({ head, base, fork, draft }) };
    },
    /** Waits until the open conflicts are exactly these, each given as its sorted refs. */
    conflicts: (...pairs: string[]) =>
      eventually(async () => {
        const open = await items("/conflicts");
        expect(open.map(({ refs }) => refs.toSorted().join(" ")).sort()).toEqual(pairs);
        return open;
      }),
    states: (states: object) =>
      eventually(async () =>
        expect(Object.fromEntries((await items("/work?state=all")).map(({ ref, state }) => [ref, state]))).toEqual(
          states,
        ),
      ),
    status: (sha: string, state: string, text = "") =>
      eventually(async () =>
        expect((await forge.statuses(sha))[0]).toMatchObject({ state, description: expect.stringContaining(text) }),
      ),
    /** Waits until the pull request has one comment, which holds `text`. */
    comment: (number: number, text: string) =>
      eventually(async () => {
        const comments = await forge.comments(number);
        expect(comments).toEqual([{ id: expect.any(Number), body: expect.stringContaining(text) }]);
        return comments[0];
      }),
    /** Waits until the forge has been listed twice more, and nothing is left to write. */
    async settled() {
      const info = async () => (await items("/repos"))[0].forge;
      for (const _ of [1, 2]) {
        const { listed_at } = await info();
        await eventually(async () => expect((await info()).listed_at).not.toBe(listed_at));
      }
      await eventually(async () => expect(await info()).toMatchObject({ writes_waiting: 0, error: "" }));
    },
  };
}
