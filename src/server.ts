import { type DestinationStream, pino } from "pino";
import type { Config } from "./config.js";
import { TasksFileFollower } from "./files/tasks-file.js";
import { createApp } from "./http/app.js";
import { listen } from "./http/listener.js";
import type { Clock, Log } from "./model/settings.js";
import { createServices, type Services } from "./service/services.js";

export interface RunningServer {
  url: string;
  /** Finishes the requests in progress, then closes the services. Safe to call again. */
  stop(): Promise<void>;
}

export interface ServerOptions {
  clock?: Clock;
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

function followersOf(config: Config, services: Services, log: Log): Follower[] {
  return config.repos.flatMap(({ name, tasksFile }) =>
    tasksFile ? new TasksFileFollower({ repo: name, file: tasksFile }, { tasks: services.tasks, log }) : [],
  );
}

/** On top of git's time limit, so that a check which is about to time out still gets its answer. */
const SHUTDOWN_MARGIN_MS = 5000;

export async function startServer(config: Config, { clock, logStream }: ServerOptions = {}): Promise<RunningServer> {
  const log = pino(
    { level: config.logLevel, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    logStream,
  );
  // The port comes first, so that a second copy started by mistake stops before it touches the data folder.
  const listener = await listen(config.host, config.port);
  const services = await createServices(config, { log, clock }).catch(async (error: unknown) => {
    await listener.close(0);
    throw error;
  });
  const followers = followersOf(config, services, log);
  async function close(graceMs: number): Promise<void> {
    await Promise.all([listener.close(graceMs), ...followers.map((follower) => follower.stop())]);
    await services.close();
  }
  try {
    for (const follower of followers) await follower.start();
  } catch (error) {
    await close(0);
    throw error;
  }
  listener.serve(createApp(services, log).fetch);
  log.info({ url: listener.url, repos: config.repos.map((repo) => repo.name), data_dir: config.dataDir }, "listening");

  async function shutDown(): Promise<void> {
    log.info("stopping");
    await close(config.gitTimeoutMs + SHUTDOWN_MARGIN_MS);
    log.info("stopped");
  }
  let stopping: Promise<void> | undefined;
  return { url: listener.url, stop: () => (stopping ??= shutDown()) };
}
