import type { Log } from "../../model/settings.js";
import type { Intake } from "./intake.js";

const RETRY_MS = 1000;
/** In characters. */
const MAX_HELD = 32 * 1024 * 1024;

/** Stores a channel's messages in the order they came. Redis keeps no copy, so one that fails waits here. */
export class ChannelQueue {
  #failed: string[] = [];
  #held = 0;
  #working: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    private readonly intake: Intake,
    private readonly log: Log,
  ) {}

  add(text: string): void {
    this.#working = this.#working.then(async () => {
      if ((await this.intake.take(text)) !== "done") this.#hold(text);
    });
  }

  /** Gives every message one last try. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#retry();
    await this.#working;
  }

  #hold(text: string): void {
    if (this.#stopped || this.#held + text.length > MAX_HELD) {
      this.log.error(
        { signal: text.slice(0, 200) },
        "dropped a signal from the Redis channel that could not be stored",
      );
      return;
    }
    this.#failed.push(text);
    this.#held += text.length;
    this.#timer ??= setTimeout(() => this.#retry(), RETRY_MS);
  }

  #retry(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#held = 0;
    for (const text of this.#failed.splice(0)) this.add(text);
  }
}
