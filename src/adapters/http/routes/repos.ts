import { createRoute } from "@hono/zod-openapi";
import { DeconflictError } from "../../../model/errors.js";
import { PageQuery, pageOf, toPage } from "../../../model/page.js";
import { RepoInfo } from "../../../model/repo.js";
import * as examples from "../examples.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { RepoQuery, withRepoFilter } from "../selector.js";

const list = createRoute({
  method: "get",
  path: "/repos",
  operationId: "listRepos",
  tags: ["Service"],
  summary: "List the served repositories",
  description: "In the order they were configured, each with its base branch as it stands now.",
  request: { query: RepoQuery.extend(PageQuery.shape) },
  responses: {
    200: {
      description: "One page",
      content: jsonContent(pageOf(RepoInfo), { one: { items: [examples.repo], next: null } }),
    },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

export const repoRoutes = createRouter().openapi(list, async (c) => {
  const { services } = c.var;
  const { repo, limit, after } = await withRepoFilter(services, c.req.valid("query"));
  const repos = (await services.repos.list()).filter(({ name }) => repo === undefined || name === repo);
  const start = repos.findIndex(({ name }) => name === after) + 1;
  if (after !== undefined && start === 0) {
    throw new DeconflictError("invalid_request", "after: must be the `next` of a page", { field: "after" });
  }
  const page = toPage(repos.slice(start), limit, ({ name }) => name);
  const items = page.items.map((info) => ({
    ...info,
    logical: services.repos.named(info.name)?.repo.settings.logical,
  }));
  return c.json({ ...page, items }, 200);
});
