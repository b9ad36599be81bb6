import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { launch, MAIN } from "./soak-service.mjs";
import { scratchDir } from "./support/scratch.mjs";

export const WORKER_SECRET = "the-worker-of-the-soak";

/** A real worker. Each start of the service has a new port, so the worker calls a relay, as it would a load balancer. */
export class Worker {
  #dataDir = scratchDir("worker");
  #runs = new Set();
  #hasTaken = false;
  #finished = 0;
  #service = { port: undefined, waiting: [] };
  #relay = createServer((socket) => this.#pass(socket.on("error", () => undefined)));
  #process;

  constructor(redisUrl, sandbox, ledger) {
    this.flags = ["--redis-url", redisUrl, "--sandbox", sandbox];
    this.ledger = ledger;
  }

  /** A call waits while the service is down, since the worker's own pauses would outlast most of its lives. */
  #pass(socket) {
    const { port, waiting } = this.#service;
    if (port) pipeline(socket, connect(port, "127.0.0.1"), socket, () => socket.destroy());
    else waiting.push(socket);
  }

  /** Follows the service to its new port, and starts the worker unless it runs. */
  async serve(service) {
    this.#hasTaken = false;
    this.#service.port = Number(new URL(service.url).port);
    for (const socket of this.#service.waiting.splice(0)) this.#pass(socket);
    if (this.#process) return;
    if (!this.#relay.listening) await once(this.#relay.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${this.#relay.address().port}`;
    const args = [MAIN, "worker", "--url", url, "--token", WORKER_SECRET, "--data-dir", this.#dataDir, ...this.flags];
    this.#process = await launch(process.execPath, args, (line) => this.#hear(line));
  }

  #hear(line) {
    const { msg, run_id } = JSON.parse(line);
    if (msg === "run taken") {
      this.#runs.add(run_id);
      this.#hasTaken = true;
    } else this.#runs.delete(run_id);
    if (msg === "run finished") this.#finished++;
    if (msg.startsWith("run ")) this.ledger.count(`worker runs ${msg.slice("run ".length)}`);
    return msg === "working";
  }

  isBusy() {
    return this.#hasTaken;
  }

  atKill(ledger) {
    this.#service.port = undefined;
    ledger.count("kills with a run in the worker", this.#runs.size > 0);
  }

  async kill() {
    this.ledger.count("further kills of the worker");
    this.ledger.count("further kills of the worker, in a run", this.#runs.size > 0);
    await this.#process.kill();
    this.#process = undefined;
    this.#runs.clear();
  }

  audit({ ledger }) {
    ledger.check("batches in which the worker finished runs", [this.#finished], (count) => count > 0);
  }

  async stop() {
    await this.#process.kill("SIGTERM");
    this.#relay.close();
  }
}
