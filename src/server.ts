import type { DestinationStream, Logger } from "pino";
import { CompletionsFolder } from "./adapters/files/completions-dir.js";
import { EscalationWriter } from "./adapters/files/escalations.js";
import { Neighbours } from "./adapters/files/neighbours.js";
import { TasksFileFollower } from "./adapters/files/tasks-file.js";
import { createForge } from "./adapters/forges/registry.js";
import { createApp } from "./adapters/http/app.js";
import { listen } from "./adapters/http/listener.js";
import { WebhookSender } from "./adapters/webhooks/sender.js";
import { createServices, type ServiceOverrides, type Services } from "./app/services.js";
import { createLog } from "./base/log.js";
import { type Config, checkVerifierAccess, hasCommands, requireWayToWorkers } from "./config.js";
import type { Forge } from "./model/forge.js";
import type { Log } from "./model/settings.js";

export interface RunningServer {
  url: string;
  /** Finishes the requests in progress, then closes the services. Safe to call again. */
  stop(): Promise<void>;
}

export interface ServerOptions extends ServiceOverrides {
  /** Standard output by default. */
  logStream?: DestinationStream;
}

/** A way in or out that runs by itself, beside HTTP. */
interface Follower {
  /** The server answers no request until this is done. */
  start(): Promise<void>;
  /** Finishes the work in progress. Also called on a follower that failed to start, or never did. */
  stop(): Promise<void>;
}

/** The Redis client and BullMQ are loaded only for those who use them. */
async function redisFollowers(config: Config, url: string, services: Services, log: Log) {
  if (config.redisUrl === undefined) return undefined;
  const [{ RedisServer }, { RedisPublisher }, { RedisConsumer }, { RollCall }] = await Promise.all([
    import("./adapters/redis/connections.js"),
    import("./adapters/redis/publisher.js"),
    import("./adapters/redis/consumer.js"),
    import("./adapters/redis/roll-call.js"),
  ]);
  const server = new RedisServer(config.redisUrl, log);
  const offering = hasCommands(config.repos) ? await import("./adapters/redis/run-offers.js") : undefined;
  return {
    offers: offering && new offering.RunOffers(server, services.dispatch),
    publisher: new RedisPublisher(server, services.feed, log),
    consumer: new RedisConsumer(server, { shared: config.redisShared }, { services, log }),
    rollCall: new RollCall(server, { repos: services.repos.all.map(({ name }) => name), url }, log),
  };
}

/** In the order they start: the ways out, so that they miss no event; then tasks; then the signals about those. */
async function followersOf(config: Config, url: string, services: Services, log: Log): Promise<Follower[]> {
  const redis = await redisFollowers(config, url, services, log);
  const escalation = {
    ...config.escalation,
    publicUrl: config.escalation.publicUrl ?? url,
    needsToken: config.access.tokens.length > 0,
  };
  const followers = [
    ...config.webhooks.map((webhook) => new WebhookSender(webhook, { feed: services.feed, log })),
    new EscalationWriter(escalation, { services, log }),
    redis?.publisher,
    redis?.offers,
    ...config.repos.map(({ name: repo, tasksFile: file }) =>
      file ? new TasksFileFollower({ repo, file }, { tasks: services.tasks, log }) : undefined,
    ),
    ...config.repos.map(({ name: repo, completionsDir: dir }) =>
      dir ? new CompletionsFolder({ repo, dir }, { services, log }) : undefined,
    ),
    redis?.consumer,
    redis?.rollCall,
    new Neighbours({ url, data_dir: config.dataDir, pid: process.pid }, { services, log }),
  ];
  return followers.filter((follower) => follower !== undefined);
}

/** The MCP SDK is slow to load, so that waits for the first request to `/mcp`. */
function appWithMcp(config: Config, services: Services, log: Logger) {
  let endpoint: Promise<(request: Request) => Response | Promise<Response>> | undefined;
  const app = createApp(
    services,
    log,
    async (request): Promise<Response> => {
      endpoint ??= import("./adapters/mcp/endpoint.js").then(({ createEndpoint }) =>
        createEndpoint(app.fetch, (err) => log.warn({ err }, "MCP request failed")),
      );
      return (await endpoint)(request);
    },
    config,
  );
  return app;
}

/** On top of git's time limit, so that a check which is about to time out still gets its answer. */
const SHUTDOWN_MARGIN_MS = 5000;

export async function startServer(config: Config, options: ServerOptions = {}): Promise<RunningServer> {
  const { logStream, ...overrides } = options;
  const log = createLog(config.logLevel, logStream);
  if (hasCommands(config.repos) && config.verify.concurrency === 0)
    requireWayToWorkers(config.redisUrl, config.access.tokens);
  for (const message of checkVerifierAccess(config.repos, config.verify)) log.warn({}, message);
  const forges = new Map<string, Forge>();
  for (const { name, forge } of config.repos) if (forge) forges.set(name, await createForge(forge));
  // The port comes first, so that a second copy started by mistake stops before it touches the data folder.
  const listener = await listen(config.host, config.port);
  const services = await createServices(config, { log, forges, ...overrides }).catch(async (error: unknown) => {
    await listener.close(0);
    throw error;
  });
  let followers: Follower[] = [];
  async function close(graceMs: number): Promise<void> {
    await Promise.all([services.interrupt(), listener.close(graceMs), ...followers.map((follower) => follower.stop())]);
    await services.close();
  }
  try {
    followers = await followersOf(config, listener.url, services, log);
    for (const follower of followers) await follower.start();
  } catch (error) {
    await close(0);
    throw error;
  }
  listener.serve(appWithMcp(config, services, log).fetch);
  log.info({ url: listener.url, repos: config.repos.map((repo) => repo.name), data_dir: config.dataDir }, "listening");

  async function shutDown(): Promise<void> {
    log.info("stopping");
    await close(config.gitTimeoutMs + SHUTDOWN_MARGIN_MS);
    log.info("stopped");
  }
  let stopping: Promise<void> | undefined;
  return { url: listener.url, stop: () => (stopping ??= shutDown()) };
}
