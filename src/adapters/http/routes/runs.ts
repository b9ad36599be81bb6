import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { framed } from "../../../base/frames.js";
import { BlobRequest, QueueAddress, RunLease, RunTree, TakenRun } from "../../../model/run.js";
import { RunResult } from "../../../model/verifier.js";
import { jsonBody } from "../json-body.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import * as examples from "../run-examples.js";

const tags = ["Workers"];
const params = z.object({ id: z.string().describe("The `run_id` of a job in the queue") });
const notHeld = { ...PROBLEMS[404], description: "The run is finished, lost or no longer wanted, so drop it" };
const nothing = jsonContent(z.object({}), { done: {} });

const address = createRoute({
  method: "get",
  path: "/runs/queue",
  operationId: "getRunQueue",
  tags,
  summary: "Where are runs offered?",
  description: "The queue's keys in Redis have the prefix `deconflict`. A job's data is `{run_id}`.",
  responses: {
    200: { description: "The queue", content: jsonContent(QueueAddress, { queue: examples.address }) },
    404: { ...PROBLEMS[404], description: "The service has no Redis, or no verifier with a command" },
  },
});

const take = createRoute({
  method: "post",
  path: "/runs/{id}/lease",
  operationId: "takeRun",
  tags,
  summary: "Take a waiting run",
  description: "Only one worker gets it. The verifier's `env` may hold secrets.",
  request: { params },
  responses: {
    200: { description: "What to run", content: jsonContent(TakenRun, { tests: examples.taken }) },
    404: { ...PROBLEMS[404], description: "The run is taken or no longer wanted" },
  },
});

const renew = createRoute({
  method: "put",
  path: "/runs/{id}/lease",
  operationId: "renewRun",
  tags,
  summary: "Renew a run's lease",
  description: "A run whose lease lapses is offered again under a new id.",
  request: { params },
  responses: {
    200: { description: "The run is still wanted", content: jsonContent(RunLease, { renewed: examples.lease }) },
    404: notHeld,
  },
});

const giveBack = createRoute({
  method: "delete",
  path: "/runs/{id}/lease",
  operationId: "giveRunBack",
  tags,
  summary: "Give a run back",
  description: "It is offered again at once, under a new id.",
  request: { params },
  responses: { 200: { description: "The run waits again", content: nothing }, 404: notHeld },
});

const tree = createRoute({
  method: "get",
  path: "/runs/{id}/tree",
  operationId: "listRunTree",
  tags,
  summary: "List a run's tree",
  description: "Every file, symbolic link and submodule.",
  request: { params },
  responses: {
    200: { description: "The tree", content: jsonContent(RunTree, { small: examples.tree }) },
    404: notHeld,
  },
});

const blobs = createRoute({
  method: "post",
  path: "/runs/{id}/blobs",
  operationId: "readRunBlobs",
  tags,
  summary: "Read files of a run's tree",
  description: "Any other object of the repository is refused.",
  middleware: jsonBody,
  request: { params, body: { required: true, content: jsonContent(BlobRequest, { one: examples.blobRequest }) } },
  responses: {
    200: {
      description: "In the order asked, each blob after its length, which takes 8 bytes, big-endian",
      content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } },
    },
    400: PROBLEMS[400],
    404: notHeld,
    413: PROBLEMS[413],
  },
});

const finish = createRoute({
  method: "post",
  path: "/runs/{id}/result",
  operationId: "finishRun",
  tags,
  summary: "Report a run's result",
  description: "It counts as if the service had made the run.",
  middleware: jsonBody,
  request: { params, body: { required: true, content: jsonContent(RunResult, examples.results) } },
  responses: {
    200: { description: "The result is taken", content: nothing },
    400: PROBLEMS[400],
    404: notHeld,
    413: PROBLEMS[413],
  },
});

/** Without the copy that joining them would take. */
function streamOf(parts: Buffer[]): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });
}

export const runRoutes = createRouter()
  .openapi(address, (c) => c.json(c.var.services.dispatch.address(), 200))
  .openapi(take, (c) => c.json(c.var.services.dispatch.take(c.req.valid("param").id), 200))
  .openapi(renew, (c) => c.json(c.var.services.dispatch.renew(c.req.valid("param").id), 200))
  .openapi(giveBack, (c) => {
    c.var.services.dispatch.giveBack(c.req.valid("param").id);
    return c.json({}, 200);
  })
  .openapi(tree, async (c) => c.json(await c.var.services.dispatch.tree(c.req.valid("param").id), 200))
  .openapi(blobs, async (c) => {
    const contents = await c.var.services.dispatch.blobs(c.req.valid("param").id, c.req.valid("json").oids);
    return c.body(streamOf(framed(contents)), 200, { "Content-Type": "application/octet-stream" });
  })
  .openapi(finish, (c) => {
    c.var.services.dispatch.finish(c.req.valid("param").id, c.req.valid("json"));
    return c.json({}, 200);
  });
