// Checks a request against the OpenAPI description that GitHub publishes.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";

const FILE = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
const OPTIONS = { strict: false, validateFormats: false };
const bodies = new Ajv(OPTIONS);
const parameters = new Ajv({ ...OPTIONS, coerceTypes: true });

let description;
let templates;
const operations = new Map();

function load() {
  description = JSON.parse(readFileSync(FILE, "utf8"));
  templates = Object.keys(description.paths)
    .map((path) => ({ path, parts: path.split("/") }))
    .sort((a, b) => a.path.split("{").length - b.path.split("{").length);
}

function resolved(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(resolved);
  if (!value.$ref) return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, resolved(each)]));
  const [, ...keys] = value.$ref.split("/");
  return resolved(keys.reduce((node, key) => node[key], description));
}

function compile(operation) {
  const listed = resolved(operation.parameters ?? []);
  const body = resolved(operation.requestBody?.content["application/json"].schema);
  return {
    checkParameters: parameters.compile({
      type: "object",
      properties: Object.fromEntries(listed.map(({ name, schema }) => [name, schema])),
      required: listed.filter(({ required }) => required).map(({ name }) => name),
      additionalProperties: false,
    }),
    checkBody: bodies.compile(body ? { additionalProperties: false, ...body } : { type: "null" }),
  };
}

/** The operation's id and its parameters, or a `problem`. */
export function matchRequest(method, path, query, body) {
  if (!description) load();
  const given = path.split("/");
  const operationAt = (template) => description.paths[template][method.toLowerCase()];
  const template = templates.find(
    ({ path, parts }) =>
      parts.length === given.length &&
      parts.every((part, index) => part.startsWith("{") || part === given[index]) &&
      operationAt(path),
  );
  if (!template) return { problem: "no such operation" };
  const { operationId } = operationAt(template.path);
  if (!operations.has(operationId)) operations.set(operationId, compile(operationAt(template.path)));
  const { checkParameters, checkBody } = operations.get(operationId);
  const named = template.parts.flatMap((part, at) => (part.startsWith("{") ? [[part.slice(1, -1), given[at]]] : []));
  const values = Object.fromEntries([...query, ...named]);
  if (!checkParameters(values)) return { problem: JSON.stringify(checkParameters.errors) };
  if (!checkBody(body ?? null)) return { problem: JSON.stringify(checkBody.errors) };
  return { operationId, values };
}
