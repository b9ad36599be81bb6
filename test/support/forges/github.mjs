import { createHmac, randomUUID } from "node:crypto";
import { matchRequest } from "./github-description.mjs";
import { PROJECT, StandIn, TOKEN, WEBHOOK_SECRET } from "./stand-in.mjs";

const refusal = (status, message) => ({ status, body: { message } });
const NOT_FOUND = refusal(404, "Not Found");
const REPO = { id: 1, full_name: PROJECT };

/** `await new GitHubStandIn().start(emptyFolder)`, and `stop()` in the end. */
export class GitHubStandIn extends StandIn {
  kind = "github";
  apiPath = "/api/v3";
  /** The token is an App's, which may not read `/user`. */
  isApp = false;

  headRefOf(number) {
    return `refs/pull/${number}/head`;
  }

  webhookOf(action, subject) {
    const event = action === "push" ? subject : { action, number: subject.number, pull_request: this.#pull(subject) };
    const body = JSON.stringify({ ...event, repository: REPO });
    const headers = {
      "x-github-event": action === "push" ? "push" : "pull_request",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", WEBHOOK_SECRET).update(body).digest("hex")}`,
    };
    return { headers, body };
  }

  answer({ method, url, headers, body }) {
    if (headers.authorization?.replace(/^(token|bearer) /i, "") !== TOKEN) return refusal(401, "Bad credentials");
    // The description covers only the REST API.
    if (method === "POST" && url.pathname === "/api/graphql" && body.query === "query { viewer { login } }") {
      return { status: 200, body: { data: { viewer: { login: this.#login } } } };
    }
    if (!url.pathname.startsWith(`${this.apiPath}/`)) return NOT_FOUND;
    const path = url.pathname.slice(this.apiPath.length);
    const { operationId, values, problem } = matchRequest(method, path, url.searchParams, body);
    if (problem) return this.#invalid(`${method} ${path}: ${problem}`);
    if (values.owner && `${values.owner}/${values.repo}` !== PROJECT) return NOT_FOUND;
    if (values.issue_number && !this.pulls[values.issue_number - 1]) return NOT_FOUND;
    if (body?.body?.length > 65_536) return this.#invalid("body is too long (maximum is 65536 characters)");
    return this.#operate(operationId, values, url, body);
  }

  #operate(operationId, values, url, body) {
    switch (operationId) {
      case "users/get-authenticated":
        if (this.isApp) return refusal(403, "Resource not accessible by integration");
        return { status: 200, body: { login: this.#login } };
      case "pulls/list": {
        const open = this.pulls.filter(({ isOpen }) => isOpen).map((pull) => this.#pull(pull));
        return this.#page(values.direction === "asc" ? open : open.reverse(), url);
      }
      case "repos/create-commit-status": {
        const { state, description = "", context } = body;
        if (description.length > 140) return this.#invalid("description is too long (maximum is 140 characters)");
        if (/[\u{10000}-\u{10ffff}]/u.test(description)) return this.#invalid("description has 4-byte Unicode");
        if (!this.hasCommit(values.sha)) return refusal(422, `No commit found for SHA: ${values.sha}`);
        const id = this.storeStatus({ sha: values.sha, name: context, state, description });
        return { status: 201, body: { id, ...body } };
      }
      case "issues/list-comments":
        return this.#page(this.commentsOn(values.issue_number).map(commentOf), url);
      case "issues/create-comment":
        return { status: 201, body: commentOf(this.storeComment(values.issue_number, body.body, this.#login)) };
      case "issues/update-comment": {
        const comment = this.commentWith(values.comment_id);
        return comment ? { status: 200, body: commentOf(Object.assign(comment, { body: body.body })) } : NOT_FOUND;
      }
      default:
        return this.#invalid(`the stand-in does not serve ${operationId}`);
    }
  }

  get #login() {
    return this.isApp ? "deconflict[bot]" : "deconflict";
  }

  #invalid(problem) {
    this.violations.push(problem);
    return refusal(422, problem);
  }

  #page(items, url) {
    const { body, next } = this.pageOf(items, url.searchParams, 30);
    const link = new URL(url);
    link.searchParams.set("page", next);
    return { status: 200, body, headers: next ? { link: `<${link}>; rel="next"` } : {} };
  }

  #pull({ number, title, draft, head, base, sha, fork, isOpen, isForkDeleted }) {
    const forked = isForkDeleted ? null : { id: 2, full_name: "stranger/shop" };
    return {
      number,
      title,
      draft,
      state: isOpen ? "open" : "closed",
      html_url: `${this.origin}/${PROJECT}/pull/${number}`,
      head: { ref: head, sha, repo: fork ? forked : REPO },
      base: { ref: base, repo: REPO },
    };
  }
}

function commentOf({ id, body, author }) {
  return { id, body, user: { login: author } };
}
