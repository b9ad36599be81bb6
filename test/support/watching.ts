import { join } from "node:path";
import { expect } from "vitest";
import { lines, TestRepo, tempDir } from "./repo.js";
import { eventually, startService } from "./service.js";

export const DAY = 86_400_000;

/** `a.txt`, or another file of twenty lines, with these lines replaced. */
export const edit = (edits: object, file = "a.txt") => ({ [file]: lines(edits) });

export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

export function addWorktree(repo: TestRepo, name: string, from = "main") {
  const path = join(tempDir(), name);
  repo.git("worktree", "add", "-q", "-b", name, path, from);
  return new TestRepo(path);
}

export function createProject(files: object = {}) {
  return TestRepo.create({ "a.txt": lines(), "b.txt": lines(), "c.txt": lines(), ...files });
}

/** The service over a repository whose agents work in worktrees. Task `A` is done by `agent-A` on the branch `a`. */
export async function watch(repo: TestRepo, args: string[] = []) {
  let offset = 0;
  let markers = 0;
  const options = { args, dataDir: join(tempDir(), "data"), clock: () => new Date(Date.now() + offset) };
  let service = await startService(repo, options);
  const get = async (path: string) => (await service.get(path)).body;
  const items = async (path: string) => (await get(path)).items;
  const ask = async (path: string, body: object = {}) => (await service.post(path, body)).body;
  const work = async (ref: string) => (await items("/work?state=all")).find((each) => each.ref === ref);
  const pairOf = ({ refs }) => refs.toSorted().join(" ");

  return {
    get,
    items,
    ask,
    work,
    post: (path: string, body: object) => service.post(path, body),
    tasks: async (...tasks: object[]) => expect((await service.put("/tasks", tasks)).status).toBe(200),
    addTask: (id: string) => service.put(`/tasks/${id}`, {}),
    problems: () => service.logs.filter(({ level }) => level !== "info" && level !== 30),
    moveClock: (ms: number) => {
      offset += ms;
    },
    async restart() {
      await service.stop();
      service = await startService(repo, options);
    },
    claim: (id: string, rest = {}) =>
      service.post(`/tasks/${id}/claim`, { owner: `agent-${id}`, branch: id.toLowerCase(), ...rest }),
    async complete(id: string, rest = {}) {
      const signal = { wp_id: id, agent: `agent-${id}`, branch: id.toLowerCase(), ...rest };
      const { body } = await service.post("/completions", signal, { Prefer: "wait=100" });
      expect(body).toMatchObject({ status: "done" });
      return body;
    },
    states: async () => Object.fromEntries((await items("/work?state=all")).map(({ ref, state }) => [ref, state])),
    /** Waits until the open conflicts are exactly these, each given as its sorted refs, and returns them in that order. */
    open: (...pairs: string[]) =>
      eventually(async () => {
        const open = await items("/conflicts");
        expect(open.map(pairOf).sort()).toEqual(pairs.toSorted());
        return pairs.map((pair) => open.find((conflict) => pairOf(conflict) === pair));
      }),
    eventsOf: async ({ conflict_id }) =>
      (await items("/history?limit=500"))
        .filter((event) => event.conflict_id === conflict_id && event.type.startsWith("conflict."))
        .sort((a, b) => a.seq - b.seq)
        .map(({ type }) => type.slice("conflict.".length)),
    /** Waits until the service has looked at the repository as it is now, which shows when a new task gets its work. */
    async looked() {
      const id = `marker-${markers++}`;
      repo.git("branch", id, "main");
      await service.put(`/tasks/${id}`, { status: "in_progress", branch: id });
      await eventually(async () => expect((await get(`/tasks/${id}`)).work_id).toBeDefined());
      await service.delete(`/tasks/${id}`);
    },
  };
}
