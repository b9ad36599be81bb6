import type { PullFeed } from "../../git/index.js";
import type { RepoContext } from "../../judge/inquiry.js";
import { DeconflictError } from "../../model/errors.js";
import type { ForgeSettings, PullRequest } from "../../model/forge.js";
import type { RepoInfo } from "../../model/repo.js";
import type { Clock, Log } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import { ForgeReporter } from "./reporter.js";

/** A repository's tie to its forge: it reads from there, and answers where `report` asks for that. */
export class ForgeLink {
  readonly #reporter: ForgeReporter | undefined;

  constructor(
    runtime: { name: string; context(): RepoContext },
    private readonly feed: PullFeed,
    private readonly settings: ForgeSettings,
    deps: { store: Store; clock: Clock; log: Log },
  ) {
    const { store, log } = deps;
    let stored = store.pulls.load(runtime.name);
    const save = (pulls: PullRequest[]) => {
      const next = new Map(pulls.map((pull) => [String(pull.number), pull]));
      store.transaction(() => store.pulls.update(runtime.name, stored, next));
      stored = next;
    };
    feed.start({ load: () => [...stored.values()].sort((a, b) => a.number - b.number), save }, log);
    if (settings.report.length > 0) this.#reporter = new ForgeReporter(runtime, feed, settings, deps);
  }

  /** A webhook only says that it is time to look. */
  hear(headers: Headers, body: Uint8Array): void {
    if (!this.feed.forge.isSigned(headers, body)) {
      const hint = "give the forge's webhook the secret that forge.webhook_secret_env names";
      throw new DeconflictError("unauthorized", "the webhook's signature is missing or wrong", { hint });
    }
    this.feed.wake();
  }

  info(): RepoInfo["forge"] {
    const { kind, project, report } = this.settings;
    return {
      kind,
      project,
      report,
      ...this.feed.info(),
      writes_waiting: 0,
      write_error: "",
      ...this.#reporter?.info(),
    };
  }

  async stop(): Promise<void> {
    await Promise.all([this.#reporter?.stop(), this.feed.stop()]);
  }
}
