import { z } from "zod";
import type { Forge, PullRequest } from "../../model/forge.js";
import { commitId, identified, isForbidden, parseAnswer } from "./answers.js";
import { ForgeListing } from "./listing.js";
import { COMMENTS, commentShape, OctokitForge, PULLS, pullShape, unwrapped } from "./octokit-forge.js";
import { isSignature } from "./signatures.js";

const PAGE_SIZE = 100;

const githubPull = pullShape
  .extend({ head: z.object({ ref: z.string(), sha: commitId, repo: identified.nullish() }) })
  .transform(
    ({ number, html_url, head, base }): PullRequest => ({
      number,
      url: html_url,
      headSha: head.sha,
      headBranch: head.ref,
      isFork: head.repo?.id !== base.repo.id,
      target: base.ref,
    }),
  );

export class GitHubForge extends OctokitForge implements Forge {
  /** GitHub takes 80 and 500, which the token's other users share. */
  readonly writeLimits = [
    { count: 60, ms: 60_000 },
    { count: 450, ms: 3_600_000 },
  ];

  readonly #pulls = new ForgeListing<PullRequest>(
    PAGE_SIZE,
    ({ number }) => number,
    (page) => {
      const query = { state: "open", sort: "created", direction: "asc", per_page: PAGE_SIZE, page };
      return this.page(PULLS, query, githubPull, "pull requests");
    },
  );

  openPulls(): Promise<PullRequest[]> {
    return this.#pulls.all();
  }

  isSigned(headers: Headers, body: Uint8Array): boolean {
    return isSignature(headers.get("x-hub-signature-256"), "sha256=", body, this.settings.webhookSecret);
  }

  protected comments(number: number) {
    const readPage = (page: number) =>
      this.page(COMMENTS, { issue_number: number, per_page: PAGE_SIZE, page }, commentShape, "comments");
    return new ForgeListing(PAGE_SIZE, ({ id }) => id, readPage).all();
  }

  /** The token of an App or of Actions learns its name only from GraphQL. No person's name ends in `[bot]`. */
  protected async loginWithoutUser(refusal: unknown): Promise<string> {
    if (!isForbidden(refusal)) throw refusal;
    const answer = await unwrapped(this.octokit.graphql("query { viewer { login } }"));
    const { viewer } = parseAnswer(z.object({ viewer: z.object({ login: z.string() }) }), answer, "a user");
    return viewer.login.endsWith("[bot]") ? viewer.login : `${viewer.login}[bot]`;
  }
}
