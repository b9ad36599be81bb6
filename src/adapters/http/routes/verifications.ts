import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { z } from "zod";
import { PageQuery, pageOf } from "../../../model/page.js";
import {
  CulpritSearch,
  isFinished,
  SearchRequest,
  Verification,
  VerifyRequest,
  VerifyVerdict,
} from "../../../model/verification.js";
import { jsonBody, optionalJsonBody } from "../json-body.js";
import { PreferHeader, waitMsOf } from "../prefer.js";
import { PROBLEMS } from "../problem.js";
import { type AppEnv, createRouter, jsonContent } from "../router.js";
import { inRepo, RepoQuery, withRepo, withRepoFilter } from "../selector.js";
import * as examples from "../verification-examples.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404] };

const goesOn = {
  description: "It is stored and goes on, but the wait is over",
  headers: { Location: { description: "Where to read the verification", schema: { type: "string" as const } } },
};

const verify = createRoute({
  method: "post",
  path: "/verify",
  operationId: "verify",
  tags: ["Verifiers"],
  summary: "Does this branch pass the verifiers once it has landed?",
  description:
    "Merges `topic_ref` into `base_ref` outside the repository, and runs each verifier on the result. Fails closed.",
  middleware: jsonBody,
  request: {
    query: RepoQuery,
    headers: PreferHeader,
    body: { required: true, content: jsonContent(VerifyRequest, { branch: { topic_ref: "agent/b" } }) },
  },
  responses: {
    200: {
      description: "The verdict, also for a bad ref",
      content: jsonContent(VerifyVerdict, { passed: examples.passed }),
    },
    202: { ...goesOn, content: jsonContent(VerifyVerdict, { running: examples.runningVerdict }) },
    ...refusals,
    413: PROBLEMS[413],
  },
});

const search = createRoute({
  method: "post",
  path: "/verifications",
  operationId: "searchCulprits",
  tags: ["Verifiers"],
  summary: "Which refs fail the verifiers, alone or together?",
  description: "Lands all that merges, runs each verifier, and narrows a failure down. Culprits become conflicts.",
  middleware: optionalJsonBody,
  request: {
    query: RepoQuery,
    headers: PreferHeader,
    body: { content: jsonContent(SearchRequest, { branches: { refs: ["agent/*"] }, inFlight: {} }) },
  },
  responses: {
    200: { description: "The finished search", content: jsonContent(CulpritSearch, { culprits: examples.culprits }) },
    202: { ...goesOn, content: jsonContent(CulpritSearch, { running: examples.runningSearch }) },
    ...refusals,
    413: PROBLEMS[413],
  },
});

const list = createRoute({
  method: "get",
  path: "/verifications",
  operationId: "listVerifications",
  tags: ["Verifiers"],
  summary: "List verifications",
  description: "Those that were asked for and those of the background, newest first.",
  request: { query: RepoQuery.extend(PageQuery.shape) },
  responses: {
    200: {
      description: "One page",
      content: jsonContent(pageOf(Verification), { one: { items: [examples.culprits], next: null } }),
    },
    ...refusals,
  },
});

const read = createRoute({
  method: "get",
  path: "/verifications/{id}",
  operationId: "getVerification",
  tags: ["Verifiers"],
  summary: "Read a verification",
  description: "A verdict or a search, whatever its status. It waits only under `Prefer: wait=N`.",
  request: {
    params: z.object({ id: z.string().describe("A `verification_id`") }),
    query: RepoQuery,
    headers: PreferHeader,
  },
  responses: {
    200: {
      description: "The verification",
      content: jsonContent(Verification, { passed: examples.passed, running: examples.runningSearch }),
    },
    ...refusals,
  },
});

async function submit<Answer extends Verification>(c: Context<AppEnv>, request: VerifyRequest | SearchRequest) {
  const answer = (await c.var.services.verifications.submit(request, waitMsOf(c.req.header("Prefer")))) as Answer;
  return { answer, headers: { Location: `/verifications/${answer.verification_id}` } };
}

export const verificationRoutes = createRouter()
  .openapi(verify, async (c) => {
    const { answer, headers } = await submit<VerifyVerdict>(c, withRepo(c.req.valid("json"), c.req.valid("query")));
    return isFinished(answer) ? c.json(answer, 200) : c.json(answer, 202, headers);
  })
  .openapi(search, async (c) => {
    const { answer, headers } = await submit<CulpritSearch>(c, withRepo(c.req.valid("json"), c.req.valid("query")));
    return isFinished(answer) ? c.json(answer, 200) : c.json(answer, 202, headers);
  })
  .openapi(list, async (c) => {
    const { services } = c.var;
    return c.json(services.verifications.list(await withRepoFilter(services, c.req.valid("query"))), 200);
  })
  .openapi(read, async (c) => {
    const { services } = c.var;
    const { verification_id } = await inRepo(
      services,
      c.req.valid("query"),
      services.verifications.get(c.req.valid("param").id),
    );
    return c.json(
      await services.verifications.wait(verification_id, waitMsOf(`${c.req.header("Prefer") ?? ""},respond-async`)),
      200,
    );
  });
