import { DeconflictError } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";

/** One request to the public HTTP API. The tools have no other way in, so they can do only what their caller may. */
export type Backend = (method: string, path: string, body?: object) => Promise<Response>;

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

type Query = Record<string, string | number | undefined>;

/** An id as one path segment. A URL drops `.` and `..`, however they are encoded, and would name another route. */
export function segment(id: string): string {
  if (/^\.{0,2}$/.test(id)) throw new DeconflictError("invalid_request", `'${id}' cannot be used as an id`);
  return encodeURIComponent(id);
}

async function read<T>(response: Response): Promise<T> {
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body instanceof Object) return body as T;
  const { code, detail, field, findings }: Partial<Problem> = Object(body);
  if (typeof code === "string" && typeof detail === "string") throw new Refusal({ code, detail, field, findings });
  throw new DeconflictError("unavailable", `the answer (HTTP ${response.status}) is not Deconflict's`, {
    hint: "check the service's address",
  });
}

/** The API of one repository. */
export class Api {
  constructor(
    private readonly backend: Backend,
    private readonly repo?: string,
  ) {}

  async get<T>(path: string, query?: Query): Promise<T> {
    return read(await this.backend("GET", this.#target(path, query)));
  }

  async send<T>(method: "POST" | "PUT", path: string, body: object): Promise<T> {
    return read(await this.backend(method, this.#target(path), body));
  }

  #target(path: string, query: Query = {}): string {
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries({ ...query, repo: this.repo })) {
      if (value !== undefined) search.set(key, String(value));
    }
    return `${path}?${search}`;
  }
}
