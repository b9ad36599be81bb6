import type { Services } from "../../app/services.js";
import { RepoSelector } from "../../model/check.js";
import { DeconflictError } from "../../model/errors.js";

/** The query of a route that takes nothing but the repository. */
export const RepoQuery = RepoSelector.strict();

/** Adds the repository that the query string names to a body, which may name the same one. */
export function withRepo<Body extends RepoSelector>(body: Body, query: RepoSelector): Body {
  for (const field of RepoSelector.keyof().options) {
    if (body[field] === undefined || query[field] === undefined || body[field] === query[field]) continue;
    const message = `${field} is '${query[field]}' in the query string and '${body[field]}' in the body`;
    throw new DeconflictError("invalid_request", message, { field });
  }
  return { ...query, ...body };
}

/** Turns a list route's `repo` or `repo_dir` into the name of a served repository, or undefined for all. */
export async function withRepoFilter<Query extends RepoSelector>(services: Services, query: Query) {
  const { repo, repo_dir, ...filters } = query;
  return { ...filters, repo: await services.repos.filter({ repo, repo_dir }) };
}

/** Ids are unique across repositories, so naming one only narrows a look-up. */
export async function inRepo<Item extends { repo: string }>(services: Services, query: RepoSelector, item: Item) {
  const name = await services.repos.filter(query);
  if (name === undefined || name === item.repo) return item;
  throw new DeconflictError("not_found", `that id belongs to '${item.repo}', not to '${name}'`);
}
