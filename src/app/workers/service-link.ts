import { Api, type Problem } from "../../base/api-client.js";
import { unframed } from "../../base/frames.js";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { QueueAddress, RunLease, RunTree, TakenRun } from "../../model/run.js";
import type { RunResult } from "../../model/verifier.js";
import { VERSION } from "../../model/version.js";

/** For requests that the service answers from memory. */
const PROMPT_MS = 10_000;
const URL_HINT = "check --url or DECONFLICT_URL";
const TOKEN_HINT = "give the secret of a worker's token with --token or DECONFLICT_TOKEN_SECRET";

/** Shortens a result that is too large for one request. A list that was cut could hide a failure, so it goes whole or not at all. */
export function fittingBody(result: RunResult): RunResult {
  const fits = (some: RunResult) => Buffer.byteLength(JSON.stringify(some)) <= LIMITS.bodyBytes;
  if (fits(result)) return result;
  for (const chars of [200, 40]) {
    const failures = result.failures.map((failure) => ({ ...failure, message: failure.message.slice(0, chars) }));
    if (fits({ ...result, failures })) return { ...result, failures };
  }
  return { ...result, failures: [] };
}

/** An error's code is `unavailable` when asking again may help, and `not_found` when the run is not this worker's. */
class WorkerApi extends Api {
  constructor(
    private readonly url: string,
    token: string,
    signal: AbortSignal,
  ) {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    super((method, path, body) =>
      fetch(url + path, { method, headers, body: JSON.stringify(body), signal, redirect: "manual" }).catch((error) => {
        const reason = error.cause?.code ?? messageOf(error.cause ?? error);
        throw new DeconflictError("unavailable", `no service answers at ${url} (${reason})`, { hint: URL_HINT });
      }),
    );
  }

  async blobs(path: string, oids: string[]): Promise<Buffer[]> {
    const response = await this.backend("POST", path, { oids });
    if (!response.ok) {
      const problem = Object(await response.json().catch(() => undefined));
      throw this.failure(response.status, typeof problem.detail === "string" ? problem : undefined);
    }
    const bytes = await response.arrayBuffer().catch(() => undefined);
    const blobs = bytes && unframed(Buffer.from(bytes), oids.length);
    if (blobs) return blobs;
    throw new DeconflictError("unavailable", `the files from ${this.url} did not arrive whole`);
  }

  protected override failure(status: number, problem: Problem | undefined): Error {
    if (!problem) {
      const message = `the answer from ${this.url} (HTTP ${status}) is not Deconflict's`;
      return new DeconflictError("unavailable", message, { hint: URL_HINT });
    }
    if (status === 401) return new DeconflictError("unauthorized", problem.detail, { hint: TOKEN_HINT });
    const code = status === 404 ? "not_found" : status === 503 ? "unavailable" : "invalid_request";
    return new DeconflictError(code, problem.detail);
  }
}

/** The routes under `/runs`, as a worker calls them. */
export class ServiceLink {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  /** Refuses a service of another version, since it keeps this worker's results as its own. */
  async queue(signal: AbortSignal): Promise<string> {
    const { queue, version } = await this.#prompt<QueueAddress>("GET", "/runs/queue", "queue", signal);
    if (version === VERSION) return queue;
    throw new DeconflictError("startup", `the service is version ${version}, and this worker is ${VERSION}`, {
      hint: "run the same version on both",
    });
  }

  take(runId: string): Promise<TakenRun> {
    return this.#prompt<TakenRun>("POST", `/runs/${runId}/lease`, "verifier");
  }

  async renew(runId: string, signal: AbortSignal): Promise<void> {
    await this.#prompt<RunLease>("PUT", `/runs/${runId}/lease`, "lease_ms", signal);
  }

  async giveBack(runId: string): Promise<void> {
    await this.#prompt("DELETE", `/runs/${runId}/lease`, undefined);
  }

  tree(runId: string, signal: AbortSignal): Promise<RunTree> {
    return this.#call(signal, (api) => api.json<RunTree>("GET", `/runs/${runId}/tree`, "entries"));
  }

  blobs(runId: string, oids: string[], signal: AbortSignal): Promise<Buffer[]> {
    return this.#call(signal, (api) => api.blobs(`/runs/${runId}/blobs`, oids));
  }

  async finish(runId: string, result: RunResult, signal: AbortSignal): Promise<void> {
    await this.#call(signal, (api) => api.send("POST", `/runs/${runId}/result`, fittingBody(result)), PROMPT_MS);
  }

  #prompt<Answer>(method: string, path: string, expected: keyof Answer | undefined, signal?: AbortSignal) {
    return this.#call(signal, (api) => api.json<Answer>(method, path, expected), PROMPT_MS);
  }

  /** Each request has a signal of its own, since fetch leaves its listener on the one that it is given. */
  async #call<Answer>(signal: AbortSignal | undefined, ask: (api: WorkerApi) => Promise<Answer>, limitMs?: number) {
    signal?.throwIfAborted();
    const own = new AbortController();
    const abort = () => own.abort(signal?.reason);
    const timer = limitMs && setTimeout(() => own.abort(new Error(`no answer in ${limitMs / 1000} s`)), limitMs);
    signal?.addEventListener("abort", abort);
    try {
      return await ask(new WorkerApi(this.url, this.token, own.signal));
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}
