import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, lstat, readdir, rm } from "node:fs/promises";
import { connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { Services } from "../../app/services.js";
import { sha256 } from "../../base/canonical.js";
import { parseJson } from "../../base/json.js";
import { messageOf } from "../../model/errors.js";
import type { Log } from "../../model/settings.js";

const Card = z.object({ url: z.string(), data_dir: z.string(), pid: z.number() });
type Card = z.infer<typeof Card>;

const MAX_CARD_CHARS = 16_384;
/** macOS has the lowest limit, and Node would cut a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/**
 * Warns of this user's other services on the same repository. Each listens on a socket in the temporary folder, named
 * after the repository, and a newcomer swaps cards with all who answer. A dead service answers nobody.
 */
export class Neighbours {
  readonly #folder = tmpdir();
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  constructor(
    private readonly card: Card,
    private readonly deps: { services: Pick<Services, "repos">; log: Log },
  ) {}

  /** Never fails, and waits for no other service. */
  async start(): Promise<void> {
    const names = new Map<string, string>();
    for (const { name, repo } of this.deps.services.repos.all) {
      const place = repo.remote?.info().url ?? repo.git?.layout.commonDir;
      if (place) names.set(`deconflict-${sha256(place).slice(0, 12)}`, name);
    }
    try {
      for (const [key, name] of names) await this.#join(key, name);
    } catch (error) {
      this.deps.log.info({ problem: messageOf(error) }, "cannot look for other services on these repositories");
    }
  }

  async stop(): Promise<void> {
    const closed = this.#servers.splice(0).map((server) => once(server.close(), "close"));
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(closed);
  }

  /** It listens before it looks, so that of two which start together at least one finds the other. */
  async #join(key: string, repo: string): Promise<void> {
    const own = join(this.#folder, `${key}-${randomBytes(4).toString("hex")}`);
    if (Buffer.byteLength(own) > MAX_SOCKET_PATH_BYTES) throw new Error(`${this.#folder} is too long for a socket`);
    const met = new Set<string>();
    const meet = (other: Card) => {
      const id = JSON.stringify(other);
      if (met.has(id)) return;
      met.add(id);
      this.deps.log.warn(
        { repo, other },
        "another service has this repository too; neither sees the other's tasks, signals or blocks",
      );
    };
    const server = createServer((socket) => this.#swapCards(socket, meet)).on("error", () => undefined);
    await once(server.listen(own), "listening");
    this.#servers.push(server);
    await chmod(own, 0o600);
    for (const name of await readdir(this.#folder)) {
      const path = join(this.#folder, name);
      if (!name.startsWith(key) || path === own) continue;
      const found = await lstat(path).catch(() => undefined);
      if (!found?.isSocket() || found.uid !== process.getuid?.()) continue;
      const socket = connect(path).on("error", (error: NodeJS.ErrnoException) => {
        if (error.code === "ECONNREFUSED") rm(path, { force: true }).catch(() => undefined);
      });
      this.#swapCards(socket, meet);
    }
  }

  #swapCards(socket: Socket, meet: (other: Card) => void): void {
    let text = "";
    this.#sockets.add(socket);
    socket.setEncoding("utf8").end(JSON.stringify(this.card));
    socket.on("error", () => undefined).on("close", () => this.#sockets.delete(socket));
    socket.on("data", (chunk) => {
      text += chunk;
      if (text.length > MAX_CARD_CHARS) socket.destroy();
    });
    socket.on("end", () => {
      const parsed = parseJson(text);
      const other = "value" in parsed && Card.safeParse(parsed.value).data;
      if (other) meet(other);
    });
  }
}
