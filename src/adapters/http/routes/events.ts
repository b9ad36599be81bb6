import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { HistoryQuery } from "../../../model/event.js";
import { EVENT_STREAM_HEADERS, eventStream } from "../event-stream.js";
import { event } from "../examples.js";
import { PROBLEMS } from "../problem.js";
import { createRouter } from "../router.js";
import { withRepoFilter } from "../selector.js";

const EventsQuery = HistoryQuery.omit({ limit: true, format: true }).extend({
  after: HistoryQuery.shape.after.describe("The `seq` of the last event read; 0 starts at the beginning"),
  named: z
    .stringbool({ error: "must be true or false" })
    .optional()
    .meta({ type: "boolean", description: "False leaves out `event`, so that `onmessage` receives every type" }),
});

const LastEventId = z
  .string()
  .regex(/^\d{0,15}$/, "must be the `seq` of an event")
  .optional()
  .describe("The `id` of the last message read. It overrides `after`, since a browser reconnects to the same URL");

const follow = createRoute({
  method: "get",
  path: "/events",
  operationId: "followEvents",
  tags: ["History"],
  summary: "Follow the history as server-sent events",
  description:
    "Each message has an event's `seq` as its `id`, its type as its `event`, and the history item as its `data`. " +
    "With neither `Last-Event-ID` nor `after`, the stream starts at the present.",
  request: { query: EventsQuery.strict(), headers: z.object({ "Last-Event-ID": LastEventId }) },
  responses: {
    200: {
      description: "A stream that lasts until the client leaves or the service stops",
      content: {
        "text/event-stream": {
          schema: { type: "string" },
          example: `id: ${event.seq}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
        },
      },
    },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

export const eventRoutes = createRouter().openapi(follow, async (c) => {
  const { services, log } = c.var;
  const left = c.req.raw.signal;
  const { after, named = true, ...filter } = await withRepoFilter(services, c.req.valid("query"));
  // Nobody would read or cancel the body of a HEAD.
  if (c.req.method === "HEAD") return new Response(null, { headers: EVENT_STREAM_HEADERS });

  const cursor = c.req.valid("header")["Last-Event-ID"] || after;
  const start = services.feed.startOf(cursor ? Number(cursor) : undefined);
  const tail = (signal: AbortSignal) => services.feed.tail(start, filter, signal);
  const body = eventStream(tail, { start, named, left, onFailure: (err) => log.error({ err }, "event stream failed") });
  return new Response(body, { headers: EVENT_STREAM_HEADERS });
});
