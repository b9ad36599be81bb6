import { expect, test } from "vitest";
import { eventually, startService } from "../support/service.js";
import { listenTo } from "../support/swarm.js";

async function withTasks(...ids: string[]) {
  const service = await startService();
  const add = async (...more: string[]) => {
    for (const id of more) await service.put(`/tasks/${id}`, {});
  };
  await add(...ids);
  return { service, add, follow: (query = "", headers = {}) => listenTo(`${service.url}/events${query}`, headers) };
}

function expectTasks(stream, ids: string[]) {
  return eventually(() => expect(stream.messages.flatMap(({ data }) => data.task_ids)).toEqual(ids));
}

test("a stream starts at the present, and its messages are the history's items", async () => {
  const { service, add, follow } = await withTasks("old");
  const stream = await follow();
  expect(stream.response.headers.get("Content-Type")).toBe("text/event-stream");
  await add("new");
  const [, item] = (await service.get("/history")).body.items;
  await eventually(() => expect(stream.messages).toEqual([{ id: "2", event: "task.updated", data: item }]));
});

test("Last-Event-ID resumes without a gap or a repeat, and overrides `after`", async () => {
  const { add, follow } = await withTasks("a", "b");
  const first = await follow("?after=0");
  await expectTasks(first, ["a", "b"]);
  first.leave();
  await add("c");
  const second = await follow("?after=0", { "Last-Event-ID": first.messages.at(-1).id });
  await add("d");
  await expectTasks(second, ["c", "d"]);
});

test("history's filters apply, and `named=false` leaves the name out", async () => {
  const { service, add, follow } = await withTasks("a", "b");
  const stream = await follow("?after=0&task_id=b&named=false");
  await add("c");
  await service.delete("/tasks/b");
  await expectTasks(stream, ["b", "b"]);
  expect(stream.messages.map(({ event }) => event)).toEqual([undefined, undefined]);
});

test("a stop ends the stream in good order, and it resumes after the restart", async () => {
  const { service, follow } = await withTasks("a");
  const stream = await follow();
  await service.stop();
  expect(await stream.ended).toBe("ended");

  const restarted = await startService(undefined, { dataDir: service.dataDir });
  await restarted.put("/tasks/b", {});
  await expectTasks(await listenTo(`${restarted.url}/events`, { "Last-Event-ID": "1" }), ["b"]);
});

test("a bad cursor or filter is an error before the stream begins", async () => {
  const { service } = await withTasks();
  expect((await service.get("/events", { "Last-Event-ID": "x" })).body).toMatchObject({ field: "Last-Event-ID" });
  expect((await service.get("/events?after=-1")).body).toMatchObject({ status: 400, field: "after" });
  expect((await service.get("/events?limit=5")).body).toMatchObject({ status: 400, field: "limit" });
  expect((await service.get("/events?repo=other")).status).toBe(404);
});
