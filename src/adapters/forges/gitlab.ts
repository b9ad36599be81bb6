import { Commits, MergeRequestNotes, MergeRequests, Users } from "@gitbeaker/rest";
import { z } from "zod";
import {
  type CommitStatus,
  type Forge,
  ForgeFailure,
  type ForgeSettings,
  type PullRequest,
  STATUS_NAME,
} from "../../model/forge.js";
import { commitId, identified, isFound, pageUrl, parseAnswer, serial, statusLine } from "./answers.js";
import { ForgeListing, type ForgePage } from "./listing.js";
import { isSecret } from "./signatures.js";
import { ForgeTransport } from "./transport.js";

const PAGE_SIZE = 100;
const STATUS_LIMIT = 255;
const OLDEST_FIRST = { orderBy: "created_at", sort: "asc", perPage: PAGE_SIZE, showExpanded: true } as const;

const mergeRequest = z
  .object({
    iid: serial,
    web_url: pageUrl,
    sha: commitId.nullable(),
    source_branch: z.string(),
    target_branch: z.string().min(1),
    source_project_id: z.number().nullish(),
    target_project_id: z.number(),
  })
  .transform(
    (request): PullRequest => ({
      number: request.iid,
      url: request.web_url,
      headSha: request.sha ?? "",
      headBranch: request.source_branch,
      isFork: request.source_project_id !== request.target_project_id,
      target: request.target_branch,
    }),
  );

const note = z.object({ id: serial, body: z.string().nullish(), author: identified.nullish() });
const builtCommit = z.object({ last_pipeline: z.object({ ref: z.string() }).nullish() });

/** GitLab runs a line like `/merge` as the token's user, and some versions end a quotation at any inner fence. */
const withoutQuickActions = (body: string) => body.replace(/^(?=\/\w)/gm, " ");

type ClientOptions = ConstructorParameters<typeof Users<false>>[0];
type Requester = ReturnType<NonNullable<ClientOptions["requesterFn"]>>;

/** Gitbeaker's own requester retries, and follows a redirect anywhere with the token. */
function requesterOver(transport: ForgeTransport, { apiUrl, token }: ForgeSettings, prefix: string): Requester {
  const snakeCased = (fields: object = {}) =>
    Object.entries(fields).map(([key, value]): [string, string] => [
      key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      value,
    ]);
  const send =
    (method: string) =>
    async (endpoint: string, { searchParams, body }: { searchParams?: object; body?: object } = {}) => {
      const url = new URL(`${apiUrl}/${prefix}${endpoint}`);
      url.search = new URLSearchParams(snakeCased(searchParams)).toString();
      const response = await transport.fetch(url.href, {
        method,
        headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json" },
        body: body && JSON.stringify(Object.fromEntries(snakeCased(body))),
      });
      const answer = await response.json().catch(() => undefined);
      return { status: response.status, headers: Object.fromEntries(response.headers), body: answer };
    };
  const requester = { get: send("GET"), post: send("POST"), put: send("PUT"), patch: send("PATCH") };
  return { ...requester, delete: send("DELETE") } as Requester;
}

function pageOf<T>(answer: { data: unknown; paginationInfo?: object }, item: z.ZodType<T>, what: string): ForgePage<T> {
  const { data, paginationInfo: paging = {} } = answer;
  const hasNext = "next" in paging && Boolean(paging.next);
  return { items: parseAnswer(z.array(item), data, `a list of ${what}`), hasNext };
}

export class GitLabForge implements Forge {
  /** GitLab.com takes 60 notes a minute. */
  readonly writeLimits = [{ count: 50, ms: 60_000 }];
  readonly #transport: ForgeTransport;
  readonly #commits: InstanceType<typeof Commits<false>>;
  readonly #notes: InstanceType<typeof MergeRequestNotes<false>>;
  readonly #users: InstanceType<typeof Users<false>>;
  readonly #pulls: ForgeListing<PullRequest>;
  #open: PullRequest[] = [];
  #userId: number | undefined;

  constructor(private readonly settings: ForgeSettings) {
    this.#transport = new ForgeTransport(settings);
    // Each resource has the start of its paths in its own URL, as in `/api/v4/projects`.
    const requesterFn = ({ url }: { url: string }) =>
      requesterOver(this.#transport, settings, url.replace(/^.*\/api\/v4\//, "").replace(/\w$/, "$&/"));
    const options = { requesterFn, queryTimeout: null };
    this.#commits = new Commits(options);
    this.#notes = new MergeRequestNotes(options);
    this.#users = new Users(options);
    const requests = new MergeRequests(options);
    const query = { projectId: settings.project, state: "opened", ...OLDEST_FIRST } as const;
    const readPage = async (page: number) =>
      pageOf(await requests.all({ ...query, page }), mergeRequest, "merge requests");
    this.#pulls = new ForgeListing(PAGE_SIZE, ({ number }) => number, readPage);
  }

  headRefOf(number: number): string {
    return `refs/merge-requests/${number}/head`;
  }

  /** One that has no commit yet holds no work. */
  async openPulls(): Promise<PullRequest[]> {
    this.#open = (await this.#pulls.all()).filter(({ headSha }) => headSha !== "");
    return [...this.#open];
  }

  async setStatus(sha: string, status: CommitStatus): Promise<void> {
    const state = status.state === "success" ? "success" : "failed";
    const pull = this.#open.find(({ headSha }) => headSha === sha);
    const ref = pull && { ref: await this.#pipelineRefOf(pull) };
    const fields = { name: STATUS_NAME, description: statusLine(status.description, STATUS_LIMIT), ...ref };
    try {
      parseAnswer(identified, await this.#commits.editStatus(this.settings.project, sha, state, fields), "a status");
    } catch (error) {
      const repeated = new RegExp(`Cannot transition status via :\\w+ from :${state}\\b`);
      if (!(error instanceof ForgeFailure && error.status === 400 && repeated.test(error.message))) throw error;
    }
  }

  /**
   * A status joins the pipeline of its ref, or starts one. A new one on the branch would take the place of the merge
   * request's own pipeline, and show it as passed. A fork's commit is on no branch here.
   */
  async #pipelineRefOf({ number, isFork, headSha, headBranch }: PullRequest): Promise<string> {
    const own = this.headRefOf(number);
    if (isFork) return own;
    const commit = parseAnswer(builtCommit, await this.#commits.show(this.settings.project, headSha), "a commit");
    return commit.last_pipeline?.ref === own ? own : headBranch;
  }

  async findComment(number: number, marker: string): Promise<number | undefined> {
    const readPage = async (page: number) =>
      pageOf(await this.#notes.all(this.settings.project, number, { ...OLDEST_FIRST, page }), note, "notes");
    const notes = await new ForgeListing(PAGE_SIZE, ({ id }) => id, readPage).all();
    const marked = notes.filter(({ body }) => body?.startsWith(marker));
    if (marked.length === 0) return undefined;
    this.#userId ??= parseAnswer(identified, await this.#users.showCurrentUser(), "a user").id;
    return marked.find(({ author }) => author?.id === this.#userId)?.id;
  }

  async addComment(number: number, body: string): Promise<number> {
    const created = await this.#notes.create(this.settings.project, number, withoutQuickActions(body));
    return parseAnswer(note, created, "a note").id;
  }

  editComment(number: number, id: number, body: string): Promise<boolean> {
    const edit = this.#notes.edit(this.settings.project, number, id, { body: withoutQuickActions(body) });
    return isFound(edit.then((answer) => parseAnswer(note, answer, "a note")));
  }

  isSigned(headers: Headers): boolean {
    return isSecret(headers.get("x-gitlab-token"), this.settings.webhookSecret);
  }

  close(): void {
    this.#transport.close();
  }
}
