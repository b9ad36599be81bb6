import { DeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";

/** One request to the public HTTP API, over the network or in this process. */
export type Backend = (method: string, path: string, body?: unknown) => Promise<Response>;

export type Query = Record<string, string | number | undefined>;

export interface Problem {
  code: string;
  detail: string;
  field?: string;
  findings?: Finding[];
}

/** The service's own refusal of a request. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** An id as one path segment. A URL drops `.` and `..`, however they are encoded, and would name another route. */
export function segment(id: string): string {
  if (/^\.{0,2}$/.test(id)) throw new DeconflictError("invalid_request", `'${id}' cannot be used as an id`);
  return encodeURIComponent(id);
}

/** The client of the HTTP API, for the command line and the MCP tools. `repo` goes with every request. */
export class Api {
  constructor(
    readonly backend: Backend,
    private readonly repo?: string,
  ) {}

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.json("GET", path, undefined, query);
  }

  send<Answer>(method: "POST" | "PUT", path: string, body: object): Promise<Answer> {
    return this.json(method, path, undefined, {}, body);
  }

  /** The body of a successful answer, which must have the key `expected`. */
  async json<Answer>(method: string, path: string, expected?: keyof Answer, query: Query = {}, body?: unknown) {
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries({ ...query, repo: this.repo ?? query.repo })) {
      if (value !== undefined) search.set(key, String(value));
    }
    const response = await this.backend(method, search.size > 0 ? `${path}?${search}` : path, body);
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.ok && answer instanceof Object && (!expected || expected in answer)) return answer as Answer;
    const { code, detail, field, findings }: Partial<Problem> = Object(answer);
    const refused = !response.ok && typeof code === "string" && typeof detail === "string";
    throw this.failure(response.status, refused ? { code, detail, field, findings } : undefined);
  }

  /** There is no `problem` when the answer is not the service's. */
  protected failure(status: number, problem: Problem | undefined): Error {
    if (problem) return new Refusal(problem);
    const hint = "check the service's address";
    return new DeconflictError("unavailable", `the answer (HTTP ${status}) is not Deconflict's`, { hint });
  }
}
