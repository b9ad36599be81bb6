import { z } from "zod";
import { type Forge, ForgeFailure, type PullRequest } from "../../model/forge.js";
import { commitId, identified, isForbidden } from "./answers.js";
import { ForgeListing } from "./listing.js";
import { COMMENTS, commentShape, OctokitForge, PULLS, pullShape } from "./octokit-forge.js";
import { isSignature } from "./signatures.js";

/** Gitea's own cap, which an operator can lower. */
const PAGE_SIZE = 50;

const giteaPull = pullShape
  .extend({ head: z.object({ ref: z.string(), sha: commitId.or(z.literal("")), repo: identified.nullish() }) })
  .transform(
    ({ number, html_url, head, base }): PullRequest => ({
      number,
      url: html_url,
      headSha: head.sha,
      headBranch: head.ref,
      // Any reader can open one with no branch at all, by a push to `refs/for/`.
      isFork: head.repo?.id !== base.repo.id || head.ref.startsWith("refs/pull/"),
      target: base.ref,
    }),
  );

export class GiteaForge extends OctokitForge implements Forge {
  readonly writeLimits = [];

  readonly #pulls = new ForgeListing<PullRequest>(
    PAGE_SIZE,
    ({ number }) => number,
    (page) => this.page(PULLS, { state: "open", sort: "oldest", limit: PAGE_SIZE, page }, giteaPull, "pull requests"),
  );

  /** One whose commits are gone holds no work. */
  async openPulls(): Promise<PullRequest[]> {
    return (await this.#pulls.all()).filter(({ headSha }) => headSha !== "");
  }

  isSigned(headers: Headers, body: Uint8Array): boolean {
    return isSignature(headers.get("x-gitea-signature"), "", body, this.settings.webhookSecret);
  }

  /** This list has no pages. */
  protected async comments(number: number) {
    return (await this.page(COMMENTS, { issue_number: number }, commentShape, "comments")).items;
  }

  protected async loginWithoutUser(refusal: unknown): Promise<string> {
    if (!isForbidden(refusal)) throw refusal;
    throw new ForgeFailure("the token needs the scope read:user, to tell its own comments from others'", 403);
  }
}
