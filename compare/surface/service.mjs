// What a running service offers: its routes, from the OpenAPI document that it serves, and its MCP tools.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { fieldWords, wordsOf } from "./schemas.mjs";

const contentWords = (content = {}) =>
  Object.entries(content).flatMap(([type, { schema }]) =>
    /[/+]json$/.test(type) ? wordsOf(schema) : fieldWords(`.${type}`, undefined),
  );

function operationRows(name, { parameters = [], requestBody, responses }, components) {
  const inputs = parameters
    .map((parameter) => (parameter.$ref ? components.parameters[parameter.$ref.split("/").pop()] : parameter))
    .flatMap((parameter) => fieldWords(`.${parameter.in}-${parameter.name}`, parameter.schema, parameter.required));
  const body = [...(requestBody?.required ? ["!"] : []), ...contentWords(requestBody?.content)];
  const answers = Object.entries(responses).flatMap(([status, { content, headers = {} }]) => [
    ...(content ? [] : [`.${status}`]),
    ...contentWords(content).map((word) => `.${status}${word}`),
    ...Object.keys(headers).map((header) => `.${status}.header-${header}`),
  ]);
  return [
    [`${name} takes`, [...inputs, ...body.map((word) => `.body${word}`)]],
    [`${name} gives`, answers],
  ];
}

export async function routeRows(service) {
  const { paths, webhooks = {}, components } = await service.send("GET", "/openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, operation]) =>
      operationRows(`${method.toUpperCase()} ${path}`, operation, components),
    ),
  );
  return [
    ...operations,
    ...Object.entries(webhooks).map(([name, { post }]) => [
      `webhook ${name} gives`,
      contentWords(post.requestBody.content),
    ]),
    ...Object.entries(components.schemas).map(([name, schema]) => [`@${name}`, wordsOf(schema)]),
  ];
}

export async function toolRows(service) {
  const client = new Client({ name: "surface", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`)));
  const { tools } = await client.listTools().finally(() => client.close());
  return tools.flatMap(({ name, inputSchema, outputSchema }) => [
    [`mcp ${name} takes`, wordsOf(inputSchema)],
    [`mcp ${name} gives`, wordsOf(outputSchema)],
  ]);
}
