import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { problemResponse } from "./problem.js";

type Handler = (request: Request) => Response | Promise<Response>;

export interface Listener {
  url: string;
  /** Requests that arrive before this call wait for it. */
  serve(handler: Handler): void;
  /** Takes no new connections, and gives the requests in progress `graceMs` to finish. */
  close(graceMs: number): Promise<void>;
}

/** Longer than the 60 s after which common proxies drop an idle connection, so that the client closes first. */
const KEEP_ALIVE_MS = 65_000;

function listenError(cause: unknown, host: string, port: number): DeconflictError {
  const inUse = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
  return inUse
    ? new DeconflictError("startup", `port ${port} on ${host} is in use`, { hint: "choose another with --port", cause })
    : new DeconflictError("startup", `cannot listen on ${host} port ${port}: ${messageOf(cause)}`, { cause });
}

export async function listen(host: string, port: number): Promise<Listener> {
  let serve!: Listener["serve"];
  const handler = new Promise<Handler>((resolve) => {
    serve = resolve;
  });
  const respond = getRequestListener(async (request) => (await handler)(request), {
    // Reached only when the target or the Host header makes no URL; the app answers every other error.
    errorHandler: (error) => problemResponse(new DeconflictError("invalid_request", messageOf(error))),
  });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, respond);

  let inProgress = 0;
  const hangUpWhenDrained = () => {
    if (!server.listening && inProgress === 0) server.closeAllConnections();
  };
  server.on("request", (request, response) => {
    inProgress++;
    // The reader of a refused body would keep the connection paused, and the client's next request would be lost.
    response.prependOnceListener("finish", () => request.removeAllListeners("data").resume());
    response.once("close", () => {
      inProgress--;
      hangUpWhenDrained();
    });
  });

  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw listenError(cause, host, port);
  });

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    serve,
    async close(graceMs) {
      const closed = once(server.close(), "close");
      const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
      hangUpWhenDrained();
      await closed;
      clearTimeout(deadline);
    },
  };
}
