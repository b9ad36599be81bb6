import { messageOf } from "../model/errors.js";
import type { Log } from "../model/settings.js";

/** Logs a lasting problem when it begins or changes, not at every try. */
export class ProblemLog {
  #current: string | undefined;

  constructor(
    private readonly log: Log,
    private readonly fields: object,
    private readonly messages: { failing: string; recovered?: string },
  ) {}

  report(error: unknown, fields: object = {}): void {
    const problem = messageOf(error);
    if (problem !== this.#current) this.log.warn({ ...this.fields, ...fields, problem }, this.messages.failing);
    this.#current = problem;
  }

  recovered(fields: object = {}): void {
    const { recovered } = this.messages;
    if (this.#current !== undefined && recovered) this.log.info({ ...this.fields, ...fields }, recovered);
    this.#current = undefined;
  }
}
