import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { apiDocument } from "../../src/adapters/http/api.js";
import { collide, startSwarm, USERS } from "../support/swarm.js";

// A longer hunt: REQUESTS=500 SEED=7 npm test -- test/http/generated
const numRuns = Number(process.env.REQUESTS ?? 15);
const seed = Number(process.env.SEED ?? 1);

const document = JSON.parse(JSON.stringify(apiDocument()).replaceAll("#/components/schemas/", "#/$defs/"));
const $defs = document.components.schemas;
const validatorOf = (schema) => z.fromJSONSchema({ ...schema, $defs });

const WORDS = [
  "main",
  "agent/a",
  "agent/*",
  "A",
  "child",
  USERS,
  "src/**",
  "--all",
  "a..b",
  "",
  " ",
  "\0",
  "\ud800",
  "__proto__",
  "é\n",
  "-1",
  "1e99",
  "9999-12-31",
  "worktree:*",
  "x".repeat(2000),
];
const junk = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(1e308, -1, 0.5, 8.64e15),
);

/** Values that fit a schema, made of words that mean something here, with junk in one place out of ten. */
function valuesOf(schema, words): fc.Arbitrary<unknown> {
  if (schema.$ref) return valuesOf($defs[schema.$ref.split("/").at(-1)], words);
  const choices = schema.anyOf ?? schema.oneOf;
  const fitting = () => {
    if (choices) return fc.oneof(...choices.map((each) => valuesOf(each, words)));
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (schema.type === "array") return fc.array(valuesOf(schema.items ?? {}, words), { maxLength: 3 });
    if (schema.properties) {
      const fields = Object.entries(schema.properties).filter(([key]) => !key.startsWith("repo"));
      return fc.record(Object.fromEntries(fields.map(([key, each]) => [key, valuesOf(each, words)])), {
        requiredKeys: schema.required ?? [],
      });
    }
    if (schema.type === "boolean") return fc.boolean();
    return /integer|number/.test(schema.type) ? fc.integer({ min: 1, max: 50 }) : fc.constantFrom(...words);
  };
  return fc.oneof({ weight: 9, arbitrary: fitting() }, { weight: 1, arbitrary: junk });
}

function requestsOf(operation, words) {
  const [content] = Object.values(operation.requestBody?.content ?? {});
  const examples = Object.values(content?.examples ?? {}).map(({ value }) => fc.constant(value));
  const queries = (operation.parameters ?? []).filter((parameter) => parameter.in === "query");
  const query = queries.map(({ name, schema }) =>
    valuesOf(schema, words).map((value) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
  return fc.record({
    id: fc.constantFrom(...words.filter((word) => word.isWellFormed() && word.trim() !== "")),
    query:
      query.length > 0 ? fc.oneof(fc.constant([]), fc.array(fc.oneof(...query), { maxLength: 2 })) : fc.constant([]),
    body: content
      ? fc.oneof(valuesOf(content.schema, words), valuesOf(content.schema, words), ...examples)
      : fc.constant(undefined),
  });
}

test("generated requests never get a 500, and every answer fits the document", { timeout: 300_000 }, async () => {
  const swarm = await startSwarm({ config: { commit_wait: "1ms" } });
  const scan = await collide(swarm);
  const words = [...WORDS, ...Array(4).fill(["main", "agent/a", "child", scan.conflict_ids[0], scan.scan_id]).flat()];
  const statuses = new Set();
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), operation })),
  );
  // Replacing or deleting the tasks comes last, so that the other routes meet some.
  const destroys = ({ method }) => Number(method === "PUT" || method === "DELETE");
  for (const { path, method, operation } of operations.sort((a, b) => destroys(a) - destroys(b))) {
    for (const { id, query, body } of fc.sample(requestsOf(operation, words), { seed, numRuns })) {
      const url = `${path.replace(/\{\w+\}/, encodeURIComponent(id))}?${new URLSearchParams(query)}`;
      const response = await fetch(swarm.service.url + url, { method, body: JSON.stringify(body) });
      const [type] = (response.headers.get("Content-Type") ?? "").split(";");
      const sent = `${method} ${url.slice(0, 200)} ${JSON.stringify(body)?.slice(0, 300)} gave ${response.status} ${type}`;
      const documented = operation.responses[response.status]?.content?.[type];
      expect(documented, sent).toBeDefined();
      statuses.add(response.status);
      if (/[/+]json$/.test(type))
        expect(validatorOf(documented.schema).safeParse(await response.json()).error, sent).toBeUndefined();
      else await response.body?.cancel();
    }
  }
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 404, 409]));
  expect((await swarm.service.get("/history/verify")).body.ok).toBe(true);
});
