import { parse as parseYaml } from "yaml";
import { plainlyTooDeep } from "../../base/yaml.js";
import { METHODS } from "./facts.js";
import { joinPaths, type Operation, splitUrl } from "./operation.js";

type Json = Record<string, unknown>;

const objectOf = (value: unknown): Json => (value && typeof value === "object" ? (value as Json) : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const MAX_REFERENCES = 20;

export const isDocument = (text: string): boolean => /(?:^|["{\s])(?:openapi|swagger)"?\s*:\s*["']?[23]\./.test(text);

/** The operations of an OpenAPI 3 or Swagger 2 document; undefined when it is malformed. */
export function operationsOfDocument(text: string): Omit<Operation, "file">[] | undefined {
  if (plainlyTooDeep(text)) return undefined;
  let root: Json;
  try {
    root = objectOf(/^\s*\{/.test(text) ? JSON.parse(text) : parseYaml(text, { uniqueKeys: false, logLevel: "error" }));
  } catch {
    return undefined;
  }
  const lines = linesOfPaths(text);
  return Object.entries(objectOf(root.paths)).flatMap(([path, written]) => {
    const item = follow(root, written);
    const line = lines.get(path) ?? 1;
    // A path that is described in another file may have any method.
    const methods =
      objectOf(written).$ref && Object.keys(item).length === 0 ? ["*"] : METHODS.filter((name) => item[name]);
    return methods.flatMap((method) => {
      const operation = objectOf(item[method]);
      const servers = serversOf(root, operation.servers ?? item.servers ?? root.servers).map(splitUrl);
      const hosts = servers.flatMap(({ host }) => host ?? []);
      const needs = needsOf(root, item, operation);
      const paths = new Set(servers.map(({ rest }) => joinPaths(rest, path)));
      return [...paths].map((full) => ({ method: method.toUpperCase(), path: full, needs, line, hosts }));
    });
  });
}

function linesOfPaths(text: string): Map<string, number> {
  const keys = text
    .split("\n")
    .map((line, at) => [/^\s*["']?(\/[^"'\s]*?)["']?:(?:\s|$)/.exec(line)?.[1] ?? "", at + 1] as const);
  return new Map(keys.reverse());
}

function follow(root: Json, value: unknown): Json {
  let node = objectOf(value);
  for (let step = 0; typeof node.$ref === "string"; step++) {
    if (step === MAX_REFERENCES || !node.$ref.startsWith("#/")) return {};
    const keys: string[] = node.$ref.slice(2).split("/");
    node = keys.reduce((at, key) => objectOf(at[key.replaceAll("~1", "/").replaceAll("~0", "~")]), root);
  }
  return node;
}

function serversOf(root: Json, servers: unknown): string[] {
  const urls = listOf(servers)
    .map(objectOf)
    .map(({ url, variables }) =>
      String(url ?? "").replaceAll(/\{(\w+)\}/g, (_, name) =>
        String(objectOf(objectOf(variables)[name]).default ?? ""),
      ),
    );
  return urls.length > 0 ? urls : [`${root.host ? `//${root.host}` : ""}${root.basePath ?? ""}`];
}

function needsOf(root: Json, item: Json, operation: Json): Operation["needs"] {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((each) => follow(root, each));
  const required = [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()].filter(
    (each) => each.required === true,
  );
  const named = (place: string) => required.filter((each) => each.in === place).map(({ name }) => String(name));
  const content = Object.entries(objectOf(follow(root, operation.requestBody).content));
  const schema = objectOf(
    content.find(([type]) => type.includes("json"))?.[1] ?? all.find((each) => each.in === "body"),
  ).schema;
  return { body: requiredBy(root, schema, new Set()), query: named("query"), header: named("header") };
}

function requiredBy(root: Json, written: unknown, seen: Set<Json>): string[] {
  const schema = follow(root, written);
  if (seen.has(schema)) return [];
  seen.add(schema);
  const isSent = (name: string) => follow(root, objectOf(schema.properties)[name]).readOnly !== true;
  return [
    ...listOf(schema.required).map(String).filter(isSent),
    ...listOf(schema.allOf).flatMap((part) => requiredBy(root, part, seen)),
  ];
}
