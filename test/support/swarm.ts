import { expect, onTestFinished } from "vitest";
import { lines, TestRepo } from "./repo.js";
import { startService } from "./service.js";

export const USERS = "src/api/users.py";
export const ORDERS = "src/api/orders.py";

/** A time of day on the day that the scenarios play. */
export const at = (time: string) => `2026-03-04T${time}:00Z`;

/** A Python module of twenty assignments, with the given lines replaced. */
export function python(edits = {}) {
  return lines(edits).replace(/^line (\d+)$/gm, "field_$1 = $1");
}

export const users = (edits = {}) => ({ [USERS]: python(edits) });
export const orders = (edits = {}) => ({ [ORDERS]: python(edits).replaceAll("field", "order") });

export const A_EDIT = { 5: "page_size = 50" };
export const B_EDIT = { 5: "page_size = 200" };

/** Two tasks at work, one that waits for B, one that waits for that, and one that has nothing to do with them. */
export const TASKS = [
  { id: "A", status: "in_progress", owner: "agent-a" },
  { id: "B", status: "in_progress", owner: "agent-b" },
  { id: "child", blocked_by: ["B"] },
  { id: "grandchild", blocked_by: ["child"] },
  { id: "bystander", files: ["docs/"] },
];

export const rulesOf = (scan) => scan.findings.map(({ rule, severity }) => `${severity} ${rule}`).sort();
export const codesOf = (scan) => scan.warnings.map(({ code }) => code);

/** The whole service over one repository in which agents complete tasks. Task `A` is done by `agent-a`. */
export async function startSwarm({ files = {}, tasks = TASKS as object[], repo = undefined, ...options } = {}) {
  const served: TestRepo = repo ?? TestRepo.create({ ...users(), ...orders(), ...files });
  const service = await startService(served, options);
  if (tasks.length > 0) expect((await service.put("/tasks", tasks)).status).toBe(200);
  const items = async (path: string) => (await service.get(path)).body.items;

  async function complete(wp_id: string, commit_hash: string | undefined, time: string, rest = {}) {
    const signal = { wp_id, agent: `agent-${wp_id.toLowerCase()}`, commit_hash, timestamp: at(time), ...rest };
    const { status, body } = await service.post("/completions", signal, { Prefer: "wait=100" });
    expect({ status, body }).toMatchObject({ status: 200, body: { status: "done" } });
    return body;
  }

  return {
    repo: served,
    service,
    items,
    complete,
    /** Commits on `branch`, and signals that as the task's completion. */
    finish: (wp_id: string, branch: string, changes: object, time: string, rest = {}) =>
      complete(wp_id, served.branch(branch, changes), time, { branch, files: Object.keys(changes), ...rest }),
    blocked: async () => (await items("/blocks")).map((block) => block.wp_id).sort(),
    events: (type: string) => items(`/history?type=${type}`),
    conflict: async (id: string) => (await service.get(`/conflicts/${id}`)).body,
    resolve: (id: string, resolution = "fixed") =>
      service.post(`/conflicts/${id}/resolve`, { actor: "dana", resolution, note: "talked it over" }),
  };
}

export type Swarm = Awaited<ReturnType<typeof startSwarm>>;

/** A and B change one line on branches of their own, a quarter of an hour apart. Returns B's scan. */
export async function collide(swarm: Swarm) {
  await swarm.finish("A", "agent/a", users(A_EDIT), "14:00");
  return swarm.finish("B", "agent/b", users(B_EDIT), "14:15");
}

/** Connects to a stream of server-sent events, and gathers its messages until it or the test ends. */
export async function listenTo(url: string, headers: Record<string, string> = {}) {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const response = await fetch(url, { headers, signal: leaving.signal });
  const messages: { id: string; event?: string; data }[] = [];

  async function gather() {
    let rest = "";
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (rest + text).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks.filter((block) => !block.startsWith(":"))) {
        const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
        messages.push({ ...fields, data: JSON.parse(fields.data) });
      }
    }
  }
  const ended = gather().then(
    () => "ended",
    () => "broken",
  );
  return { response, messages, ended, leave: () => leaving.abort() };
}
