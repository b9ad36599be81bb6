import { messageOf } from "../model/errors.js";
import type { Log } from "../model/settings.js";

/** Logs a lasting problem when it begins or changes, not at every try. */
export class ProblemLog {
  #current: string | undefined;

  constructor(
    private readonly log: Log,
    private readonly fields: object,
    private readonly messages: { failing: string; recovered?: string },
    /** For a problem whose wording varies from try to try: only its beginning is logged. */
    private readonly options: { firstOnly?: boolean } = {},
  ) {}

  report(error: unknown, fields: object = {}): void {
    const problem = messageOf(error);
    const isNews = this.options.firstOnly ? this.#current === undefined : problem !== this.#current;
    if (isNews) this.log.warn({ ...this.fields, ...fields, problem }, this.messages.failing);
    this.#current = problem;
  }

  recovered(fields: object = {}): void {
    const { recovered } = this.messages;
    if (this.#current !== undefined && recovered) this.log.info({ ...this.fields, ...fields }, recovered);
    this.#current = undefined;
  }
}
