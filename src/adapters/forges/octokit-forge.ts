import { Octokit } from "@octokit/core";
import { z } from "zod";
import { type CommitStatus, ForgeFailure, type ForgeSettings, STATUS_NAME } from "../../model/forge.js";
import { identified, isFound, pageUrl, parseAnswer, serial, statusLine } from "./answers.js";
import { type ForgePage, namesNextPage } from "./listing.js";
import { ForgeTransport } from "./transport.js";

const STATUS_LIMIT = 140;
const ignore = () => undefined;

export const PULLS = "GET /repos/{owner}/{repo}/pulls";
export const COMMENTS = "GET /repos/{owner}/{repo}/issues/{issue_number}/comments";

export const pullShape = z.object({
  number: serial,
  html_url: pageUrl,
  base: z.object({ ref: z.string().min(1), repo: identified }),
});

export const commentShape = z.object({
  id: serial,
  body: z.string().nullish(),
  user: z.object({ login: z.string() }).nullish(),
});

/** What GitHub and Gitea have in common. */
export abstract class OctokitForge {
  protected readonly octokit: Octokit;
  readonly #transport: ForgeTransport;
  #login: string | undefined;

  constructor(protected readonly settings: ForgeSettings) {
    this.#transport = new ForgeTransport(settings);
    this.octokit = new Octokit({
      baseUrl: settings.apiUrl,
      auth: settings.token,
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      request: { fetch: (url: string, init: RequestInit) => this.#transport.fetch(url, init), log: { warn: ignore } },
    });
  }

  /** Oldest first. */
  protected abstract comments(number: number): Promise<z.infer<typeof commentShape>[]>;
  /** Asked when the token may not read its user. */
  protected abstract loginWithoutUser(refusal: unknown): Promise<string>;

  headRefOf(number: number): string {
    return `refs/pull/${number}/head`;
  }

  async setStatus(sha: string, { state, description }: CommitStatus): Promise<void> {
    const status = { sha, state, context: STATUS_NAME, description: statusLine(description, STATUS_LIMIT) };
    const { data } = await this.call("POST /repos/{owner}/{repo}/statuses/{sha}", status);
    parseAnswer(identified, data, "a status");
  }

  async findComment(number: number, marker: string): Promise<number | undefined> {
    const marked = (await this.comments(number)).filter(({ body }) => body?.startsWith(marker));
    if (marked.length === 0) return undefined;
    this.#login ??= await unwrapped(this.octokit.request("GET /user")).then(
      ({ data }) => parseAnswer(z.object({ login: z.string() }), data, "a user").login,
      (refusal) => this.loginWithoutUser(refusal),
    );
    return marked.find(({ user }) => user?.login === this.#login)?.id;
  }

  async addComment(number: number, body: string): Promise<number> {
    const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
    const { data } = await this.call(route, { issue_number: number, body });
    const { id, user } = parseAnswer(commentShape, data, "a comment");
    this.#login = user?.login ?? this.#login;
    return id;
  }

  editComment(_number: number, id: number, body: string): Promise<boolean> {
    const edit = this.call("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", { comment_id: id, body });
    return isFound(edit.then(({ data }) => parseAnswer(identified, data, "a comment")));
  }

  close(): void {
    this.#transport.close();
  }

  protected async page<T>(route: string, parameters: object, item: z.ZodType<T>, what: string): Promise<ForgePage<T>> {
    const { data, headers } = await this.call(route, parameters);
    return { items: parseAnswer(z.array(item), data, `a list of ${what}`), hasNext: namesNextPage(headers.link) };
  }

  private call(route: string, parameters: object): Promise<{ data: unknown; headers: { link?: string } }> {
    const [owner, repo] = this.settings.project.split("/");
    return unwrapped(this.octokit.request(route, { owner, repo, ...parameters }));
  }
}

/** Octokit wraps the transport's failures, and its own errors hold the request. */
export async function unwrapped<T>(call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Error && error.cause instanceof ForgeFailure) throw error.cause;
    throw new ForgeFailure("the forge's answer could not be used");
  }
}
