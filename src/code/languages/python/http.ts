import type { Node } from "web-tree-sitter";
import { HOLE, type HttpObjectRef, type HttpRoute, type KeyPlace, METHODS } from "../../api/facts.js";
import { field, lineOf } from "../common.js";
import {
  addRequest,
  alwaysRunBy,
  bare,
  childrenOf,
  type HttpFile,
  type Invocation,
  invocationOf,
  type MaybeNode,
} from "../http.js";
import { MODELS } from "./hints.js";

const SITES =
  /(?<=\.)(?:get|post|put|patch|delete|head|options|request|route|api_route|add_url_rule|add_api_route|include_router|register_blueprint|mount)(?=\()(?!\(["'][\w-]+["'])|(?<=\.)request(?=\(["'])|\b(?:FastAPI|APIRouter|Flask|Blueprint|Client|AsyncClient)(?=\()/g;
const MAKES_ROUTER = /^(?:FastAPI|APIRouter|Flask|Blueprint)$/;
const MAKES_CLIENT = /^(?:Client|AsyncClient|Session|session|TestClient|test_client)$/;
const SCALAR = /^(?:Optional\[)?(?:str|int|float|bool|UUID|date|datetime|Literal\[.*\])\]?(?: *\| *None)?$/;
const MARKERS = /^(?:Query|Header|Body|Field|Depends|Security|Path|Cookie|Form|File)$/;

/** FastAPI and Flask routes with their Pydantic models, and requests and httpx calls. */
export function readHttp(source: HttpFile): void {
  for (const call of source.calls(SITES)) {
    if (MAKES_ROUTER.test(call.name)) source.publish(call.node, (value) => routerOf(source, value));
    else if (MAKES_CLIENT.test(call.name)) source.publish(call.node, (value) => madeClient(source, value));
    else if (/^(?:include_router|register_blueprint|mount)$/.test(call.name)) readMount(source, call);
    else if (call.name.startsWith("add_") || call.node.parent?.type === "decorator") readRoute(source, call);
    else readRequest(source, call);
  }
  if (!MODELS.test(source.text)) return;
  for (const node of childrenOf(source.root)) if (node.type === "class_definition") readModel(source, node);
}

function prefixOf(source: HttpFile, { keywords, spread }: Invocation): string {
  const prefix = keywords.get("prefix") ?? keywords.get("url_prefix");
  return prefix || spread ? source.string(prefix) : "";
}

function routerOf(source: HttpFile, written: MaybeNode): HttpObjectRef | undefined {
  const node = source.value(written);
  const call = invocationOf(node);
  if (!call || !MAKES_ROUTER.test(call.name)) return source.imported(node);
  const root = call.name === "FastAPI" || call.name === "Flask";
  return source.thing(call.node, () => ({ is: "router", prefix: root ? "" : prefixOf(source, call), root }));
}

function readMount(source: HttpFile, call: Invocation): void {
  const isApp = call.name === "mount";
  const router = routerOf(source, call.args[isApp ? 1 : 0]);
  const prefix = isApp ? source.string(call.args[0]) : prefixOf(source, call);
  if (router === undefined) return;
  source.facts.mounts.push({
    on: routerOf(source, call.on),
    router,
    prefix,
    replaces: call.keywords.has("url_prefix"),
  });
}

function readRoute(source: HttpFile, call: Invocation): void {
  const { name, keywords } = call;
  const path = source.string(call.args[0] ?? keywords.get("path") ?? keywords.get("rule"));
  if (/^[\w.]+$/.test(path) || /mock$/.test(call.on?.text ?? "")) return;
  const listed = keywords.has("methods")
    ? source.strings(keywords.get("methods"))
    : [name === "add_url_rule" ? HOLE : "get"];
  const route: Omit<HttpRoute, "method"> = {
    on: routerOf(source, call.on),
    path,
    line: lineOf(call.node),
    needs: {},
    models: [],
  };
  // Flask passes a view only the parts of its path.
  const isFlask = name === "route" || /^(?:from|import) (?:flask|quart)/m.test(source.text);
  const view = field(call.node.parent?.parent ?? undefined, "definition");
  const handler = isFlask ? undefined : view;
  const within = alwaysRunBy(call.node);
  // Flask refuses two views of one name. Routes for different hosts or versions do not meet.
  const endpoint = isFlask ? (keywords.get("endpoint") ?? field(view, "name"))?.text : undefined;
  const isQualified = call.spread || [...keywords.keys()].some((key) => /host|domain|version/.test(key));
  if (within !== undefined && !isQualified && !/^\s*@\w*version\(/m.test(source.text))
    route.exclusive = { within, name: endpoint };
  for (const parameter of childrenOf(field(handler, "parameters"))) readParameter(source, parameter, route);
  for (const method of METHODS.includes(name) ? [name] : listed) {
    source.facts.routes.push({ ...route, method: method.includes(HOLE) ? "*" : method.toUpperCase() });
  }
}

/** A parameter or a field, whose marker is its default or is inside `Annotated`. */
function declarationOf(source: HttpFile, annotation: MaybeNode, value: MaybeNode) {
  const outer = bare(annotation);
  const parts = /^(?:\w+\.)?Annotated\[/.test(outer?.text ?? "") ? childrenOf(outer).slice(1) : [];
  const [type = outer, ...notes] = parts[0]?.type === "type_parameter" ? childrenOf(parts[0]) : parts;
  const marker = [value, ...notes].map(invocationOf).find((call) => MARKERS.test(call?.name ?? ""));
  const fallback = marker?.args[0] ?? marker?.keywords.get("default") ?? marker?.keywords.get("default_factory");
  const given = value && value.id !== marker?.node.id ? value : fallback;
  const aliased = marker?.keywords.get("validation_alias") ?? marker?.keywords.get("alias");
  const required = (!given || given.type === "ellipsis") && !marker?.spread;
  return { type: bare(type), marker: marker?.name, required, alias: aliased && source.string(aliased) };
}

function readParameter(source: HttpFile, node: Node, route: Omit<HttpRoute, "method">): void {
  const name = (field(node, "name") ?? childrenOf(node)[0] ?? node).text;
  if (!/^\w+$/.test(name) || route.path.includes(`{${name}}`) || route.path.includes(`{${name}:`)) return;
  const { type, marker, required, alias } = declarationOf(source, field(node, "type"), field(node, "value"));
  const isScalar = SCALAR.test(type?.text ?? "");
  const model = !isScalar && (!marker || marker === "Body") ? source.imported(type) : undefined;
  if (!required || alias?.includes(HOLE) || node.text.includes("embed=")) return;
  if (model) route.models.push({ name, type: model });
  const place: KeyPlace | undefined =
    marker === "Header" ? "header" : isScalar && (!marker || marker === "Query") ? "query" : undefined;
  if (place)
    route.needs[place] = [
      ...(route.needs[place] ?? []),
      alias ?? (place === "header" ? name.replaceAll("_", "-") : name),
    ];
}

function readModel(source: HttpFile, node: Node): void {
  const bases = childrenOf(field(node, "superclasses")).flatMap((base) => source.imported(base) ?? []);
  // These let a body name its fields in other ways, or leave them out.
  const isLoose = /alias_generator|populate_by|model_validator\(mode=.before|root_validator\(pre/.test(node.text);
  const [required, optional]: [string[], string[]] = [[], isLoose ? ["*"] : []];
  for (const statement of childrenOf(field(node, "body"))) {
    const assignment = statement.type === "expression_statement" ? childrenOf(statement)[0] : undefined;
    const [name, annotation] = [field(assignment, "left")?.text, field(assignment, "type")];
    if (!name || !annotation || name.startsWith("_") || annotation.text.includes("ClassVar")) continue;
    const declared = declarationOf(source, annotation, field(assignment, "right"));
    // Pydantic 1 gives a field that may be None a default.
    const isNeeded =
      declared.required && !declared.alias?.includes(HOLE) && !/Optional|None|^Any$/.test(annotation.text);
    (isNeeded ? required : optional).push(declared.alias ?? name);
  }
  if (bases.length === 0) return;
  source.facts.names.push([
    field(node, "name")?.text ?? "",
    source.thing(node, () => ({ is: "model", bases, required, optional })),
  ]);
}

function madeClient(source: HttpFile, node: MaybeNode): number | undefined {
  const call = invocationOf(source.value(node));
  if (!call || !MAKES_CLIENT.test(call.name)) return undefined;
  const { name, keywords, spread } = call;
  const isOurs = /test/i.test(name) || keywords.has("app") || /[AW]SGI/.test(keywords.get("transport")?.text ?? "");
  if (!isOurs && call.on && !/^(?:httpx|requests)$/.test(call.on.text)) return undefined;
  const written = keywords.has("base_url") || spread ? source.string(keywords.get("base_url")) : "";
  const isPlain =
    !spread && !keywords.has("auth") && !/\.(?:headers|params|auth)(?:\.update|\[.*\] =| =)/.test(source.text);
  const sends = isPlain
    ? { query: source.keys(keywords.get("params")), header: source.keys(keywords.get("headers")) }
    : {};
  return source.thing(call.node, () => ({
    is: "client",
    base: isOurs ? written.replace(/^\w+:\/\/[^/]*/, "") : written,
    sends,
  }));
}

function readRequest(source: HttpFile, call: Invocation): void {
  const { name, on, args, keywords, spread } = call;
  const isGeneral = name === "request";
  if (!isGeneral && !METHODS.includes(name)) return;
  const receiver = on?.text ?? "";
  const isPlain = receiver === "requests" || receiver === "httpx";
  const url = source.string(args[isGeneral ? 1 : 0] ?? keywords.get("url"));
  if (!url.includes("/")) return;
  const named = /(?:client|session|http|api)$/i.test(receiver) ? source.imported(on) : undefined;
  const client = isPlain ? undefined : (madeClient(source, on) ?? named);
  if (!isPlain && client === undefined) return;
  const keys = (...names: string[]) => source.keys(names.map((keyword) => keywords.get(keyword)).find(Boolean));
  const isUnsure = spread || args.length > (isGeneral ? 2 : 1);
  const body = keywords.has("files") ? undefined : keys("json", "data", "content");
  addRequest(source, call, {
    client,
    method: isGeneral ? source.string(args[0] ?? keywords.get("method")) : name,
    url,
    sends: isUnsure
      ? {}
      : { body, query: keys("params", "query_string"), header: keywords.has("auth") ? undefined : keys("headers") },
  });
}
