import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import type { TreeEntry } from "../../git/index.js";
import type { RunResult } from "../../model/verifier.js";
import type { TreeFiles } from "../job.js";
import type { FromHost, ToHost } from "./messages.js";

const STDERR_CHARS = 4000;

/** The host runs compiled code, even when this module is loaded from its source or from a bundle. */
function hostMain(): string {
  const manifest = createRequire(import.meta.url).resolve("deconflict/package.json");
  return join(dirname(manifest), "dist/verify/typescript/host-main.js");
}

interface Pending {
  tree: TreeFiles;
  resolve(result: RunResult): void;
  reject(error: unknown): void;
}

/**
 * The Node process that drives the compiler. Whole trees pass to the compiler as JSON, which would stall this event
 * loop; and only a process that starts at a low priority has it in all of its threads.
 */
export class Host {
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #compilerPid: number | undefined;
  #pending: Pending | undefined;
  #stderr = "";
  isAlive = true;

  constructor() {
    const child = fork(hostMain(), {
      env: {},
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.#child = child;
    child.on("message", (message: FromHost) => this.#hear(message));
    child.stderr?.on("data", (chunk) => {
      if (this.#stderr.length < STDERR_CHARS) this.#stderr += chunk;
    });
    this.#ended = new Promise((resolve) => {
      const end = (why: string) => {
        this.#kill();
        this.#fail(why);
        resolve();
      };
      child.on("error", (error) => end(error.message));
      child.once("exit", (code, signal) => end(`its process ended with ${signal ?? code}`));
    });
    child.unref();
    child.channel?.unref();
    (child.stderr as Socket | null)?.unref();
  }

  get pids(): number[] {
    return this.isAlive ? [this.#child.pid, this.#compilerPid].filter((pid) => pid !== undefined) : [];
  }

  /** One at a time. After a rejection the host is of no more use. */
  check(entries: TreeEntry[], tree: TreeFiles): Promise<RunResult> {
    return new Promise((resolve, reject) => {
      this.#pending = { tree, resolve, reject };
      this.#send({ kind: "check", entries });
    });
  }

  stop(): Promise<void> {
    this.#child.ref();
    this.#kill();
    return this.#ended;
  }

  #hear(message: FromHost): void {
    const pending = this.#pending;
    if (message.kind === "compiler") {
      this.#compilerPid = message.pid;
      if (message.pid !== undefined) return;
      this.#kill();
      this.#fail("the compiler ended");
    } else if (message.kind === "read") {
      pending?.tree.read(message.oids).then((blobs) => this.#send({ kind: "blobs", blobs }), pending.reject);
    } else if (message.kind === "result") {
      this.#pending = undefined;
      pending?.resolve(message.result);
    } else this.#fail(message.message);
  }

  #send(message: ToHost): void {
    if (this.isAlive) this.#child.send(message);
  }

  #fail(why: string): void {
    const cause = /^(?:panic|fatal error|FATAL ERROR|\w*Error)\b.*/m.exec(this.#stderr)?.[0];
    this.#pending?.reject(new Error((cause ? `${why} (${cause})` : why).slice(0, 300)));
  }

  #kill(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    try {
      // A busy compiler would not notice that its host has gone.
      if (this.#compilerPid !== undefined) process.kill(this.#compilerPid, "SIGKILL");
    } catch {
      // It has ended already.
    }
    this.#child.kill("SIGKILL");
  }
}
