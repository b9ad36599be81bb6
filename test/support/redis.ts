import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Redis } from "ioredis";
import { describe, onTestFinished } from "vitest";
import { adviceFor, find, IN_CI, REDIS } from "../../scripts/programs.mjs";
import { freePort } from "./ports.js";
import { tempDir } from "./repo.js";

const program = find(REDIS);
if (!program && IN_CI) throw new Error(adviceFor(REDIS));
if (!program) console.warn(`SKIPPING the Redis tests: ${adviceFor(REDIS)}`);

/** `describe`, for tests that need a Redis. */
export const describeRedis = describe.skipIf(!program);

/** A real `redis-server` on a free loopback port, until the current test ends. It keeps its data across restarts. */
export class TestRedis {
  readonly #dir = tempDir();
  #process: ChildProcess | undefined;
  #client: Redis | undefined;

  private constructor(
    readonly port: number,
    readonly password: string,
    /** More of the server's settings. */
    readonly settings: object,
  ) {
    onTestFinished(() => this.kill());
  }

  static async start({ password = "", settings = {} } = {}) {
    const redis = new TestRedis(await freePort(), password, settings);
    await redis.start();
    return redis;
  }

  get url() {
    return `redis://${this.password && `:${encodeURIComponent(this.password)}@`}127.0.0.1:${this.port}`;
  }

  /** Works while the server runs. */
  get client() {
    this.#client ??= new Redis(this.url, { protocol: 2, retryStrategy: null }).on("error", () => undefined);
    return this.#client;
  }

  async start() {
    const settings = { port: this.port, bind: "127.0.0.1", dir: this.#dir, save: "", appendonly: "yes" };
    const args = Object.entries({
      ...settings,
      ...this.settings,
      ...(this.password && { requirepass: this.password }),
    });
    const server = spawn(
      program,
      args.flatMap(([key, value]) => [`--${key}`, String(value)]),
    );
    this.#process = server;
    let output = "";
    await new Promise((resolve, reject) => {
      server.on("error", reject).on("exit", () => reject(new Error(`redis-server ended:\n${output}`)));
      server.stdout.on("data", (chunk) => {
        output += chunk;
        if (output.includes("Ready to accept connections")) resolve(undefined);
      });
    });
  }

  /** As a crash would. */
  async kill() {
    this.#client?.disconnect();
    this.#client = undefined;
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    this.#process = undefined;
  }

  /** It keeps its connections, and answers nothing. */
  freeze() {
    this.#process?.kill("SIGSTOP");
  }

  /** Adds an entry to a stream. A string goes as it is, and anything else as JSON. */
  add(stream: string, data: unknown) {
    return this.client.xadd(stream, "*", "data", typeof data === "string" ? data : JSON.stringify(data));
  }

  /** The parsed `data` of a stream's entries. */
  async entries(stream: string) {
    return (await this.client.xrange(stream, "-", "+")).map(([, [, data]]) => JSON.parse(data));
  }

  /** A list that gains the parsed messages of a channel. */
  async subscribe(channel: string) {
    const subscriber = this.client.duplicate().on("error", () => undefined);
    onTestFinished(() => subscriber.disconnect());
    const messages: Record<string, unknown>[] = [];
    subscriber.on("message", (_channel, text) => messages.push(JSON.parse(text)));
    await subscriber.subscribe(channel);
    return messages;
  }
}
