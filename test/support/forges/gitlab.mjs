// Never compared with a running GitLab. Statuses, `last_pipeline` and quick actions follow GitLab's source
// (`Ci::CreateCommitStatusService`, `Entities::CommitDetail`, `QuickActions::Extractor`).
import { PROJECT, StandIn, TOKEN, WEBHOOK_SECRET } from "./stand-in.mjs";

const refusal = (status, message) => ({ status, body: { message } });
const NOT_FOUND = refusal(404, "404 Not found");
const USER_IDS = { deconflict: 7, stranger: 8 };
const STATES = ["pending", "running", "success", "failed", "canceled", "skipped"];
const ACTIONS = { opened: "open", closed: "close", reopened: "reopen" };

export class GitLabStandIn extends StandIn {
  kind = "gitlab";
  apiPath = "/api/v4";
  /** Oldest first. A status for a ref that has none starts one. @type {{ sha: string, ref: string }[]} */
  pipelines = [];

  headRefOf(number) {
    return `refs/merge-requests/${number}/head`;
  }

  /** In the words of the other forges. GitLab has no `error`. */
  async statuses(sha) {
    const statuses = await super.statuses(sha);
    return statuses.map((status) => (status.state === "failed" ? { ...status, state: "failure" } : status));
  }

  webhookOf(action, subject) {
    const isPush = action === "push";
    const done = subject.isMerged ? "merge" : (ACTIONS[action] ?? "update");
    const event = isPush
      ? { object_kind: "push", ...subject }
      : { object_kind: "merge_request", object_attributes: { ...this.#request(subject), action: done } };
    const headers = { "x-gitlab-event": isPush ? "Push Hook" : "Merge Request Hook", "x-gitlab-token": WEBHOOK_SECRET };
    return { headers, body: JSON.stringify({ ...event, project: { id: 1, path_with_namespace: PROJECT } }) };
  }

  answer({ method, url, headers, body }) {
    const token = headers["private-token"] ?? headers.authorization?.replace(/^Bearer /, "");
    if (token !== TOKEN) return refusal(401, "401 Unauthorized");
    if (method === "GET" && url.pathname === "/api/v4/user") return { status: 200, body: { id: USER_IDS.deconflict } };
    const prefix = `/api/v4/projects/${encodeURIComponent(PROJECT)}/`;
    if (!url.pathname.startsWith(prefix)) return refusal(404, "404 Project Not Found");
    const route = `${method} ${url.pathname.slice(prefix.length)}`;
    if (route === "GET merge_requests") {
      const listed = this.pulls.filter(({ isOpen }) => isOpen || url.searchParams.get("state") !== "opened");
      const requests = listed.map((pull) => this.#request(pull));
      return this.#page(requests, url.searchParams);
    }
    const [, sha] = /^POST statuses\/(\w+)$/.exec(route) ?? [];
    if (sha) return this.#setStatus(sha, body);
    const [, id] = /^GET repository\/commits\/(\w+)$/.exec(route) ?? [];
    if (id && !this.hasCommit(id)) return refusal(404, "404 Commit Not Found");
    if (id)
      return { status: 200, body: { id, last_pipeline: this.pipelines.findLast((run) => run.sha === id) ?? null } };
    const [, iid, noteId] = /^\w+ merge_requests\/(\d+)\/notes(?:\/(\d+))?$/.exec(route) ?? [];
    if (!iid) return this.#invalid(`the stand-in does not serve ${route}`);
    if (!this.pulls[iid - 1]) return NOT_FOUND;
    if (method === "GET") return this.#page(this.commentsOn(Number(iid)).map(noteOf), url.searchParams);
    if (!body?.body) return this.#invalid("body is missing");
    if (/^\/[a-z]/im.test(body.body.replace(/^```.+?\n```$/gms, ""))) return this.#invalid("it runs a quick action");
    if (method === "POST") return { status: 201, body: noteOf(this.storeComment(+iid, body.body, "deconflict")) };
    const note = method === "PUT" && this.commentsOn(Number(iid)).find(({ id }) => id === Number(noteId));
    if (!note) return NOT_FOUND;
    if (note.author !== "deconflict") return refusal(403, "403 Forbidden");
    return { status: 200, body: noteOf(Object.assign(note, { body: body.body })) };
  }

  #setStatus(sha, { state, name = "default", description = "", ref }) {
    if (!STATES.includes(state)) return this.#invalid("state does not have a valid value");
    if (description.length > 255) return this.#invalid("description is too long (maximum is 255 characters)");
    if (!this.hasCommit(sha)) return refusal(404, "404 Commit Not Found");
    const owners = this.pulls.filter((pull) => pull.sha === sha);
    if (!ref && owners.length > 0 && owners.every(({ fork }) => fork)) {
      return refusal(404, "404 References for commit Not Found");
    }
    if (ref && !this.pipelines.some((run) => run.sha === sha && run.ref === ref)) this.pipelines.push({ sha, ref });
    return { status: 201, body: { id: this.storeStatus({ sha, name, state, description }), sha, status: state } };
  }

  #invalid(problem) {
    this.violations.push(problem);
    return refusal(400, problem);
  }

  #page(items, query) {
    const { body, next } = this.pageOf(query.get("sort") === "asc" ? items : items.reverse(), query, 20);
    return { status: 200, body, headers: { "x-next-page": next || "" } };
  }

  #request({ number, title, draft, head, base, sha, fork, isOpen, isForkDeleted }) {
    const forkId = isForkDeleted ? null : 2;
    return {
      id: 500 + number,
      iid: number,
      title,
      draft,
      sha,
      state: isOpen ? "opened" : "closed",
      web_url: `${this.origin}/${PROJECT}/-/merge_requests/${number}`,
      source_branch: head,
      target_branch: base,
      source_project_id: fork ? forkId : 1,
      target_project_id: 1,
    };
  }
}

function noteOf({ id, body, author }) {
  return { id, body, system: false, author: { id: USER_IDS[author], username: author } };
}
