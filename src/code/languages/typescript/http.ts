import { HOLE, type HttpKeys, type HttpObjectRef, type HttpRoute, METHODS } from "../../api/facts.js";
import { field, lineOf } from "../common.js";
import {
  addRequest,
  alwaysRunBy,
  type HttpFile,
  type Invocation,
  invocationOf,
  isFunction,
  type MaybeNode,
  type NodesByKey,
} from "../http.js";

const SITES =
  /(?<=\.)(?:get|post|put|patch|delete|head|options|all|on|use|route|request|create)(?=[(<])(?!\(["'][\w-]+["']\))|\b(?:fetch|axios|express|Router|\w*Hono)(?=[(<])/g;
const MAKES_ROUTER = /^(?:express|Router|\w*Hono)$/;
const CHAINS = new Set([...METHODS, "all", "on", "use", "route", "onError", "notFound"]);
const ROUTER_NAME = /(?:app|router|routes|server)$/i;
const CLIENT_NAME = /(?:axios|client|api|http|instance)$/i;
const MIDDLEWARE_NAME =
  /middleware|auth(?!or(?!i))|guard|valid|require|ensure|verify|check|cors|limit|logg|cache|parse/i;
const VALIDATED: Record<string, keyof HttpKeys> = { json: "body", query: "query", header: "header" };
/** Zod types that refuse a missing value, and the methods that leave it so. */
const STRICT_TYPE = /^(?:string|number|boolean|array|object|enum|literal|email|uuid|url|int|date|record|tuple)$/;
const REFINES = /^(?:min|max|length|regex|trim|positive|nonnegative|nonempty|nullable|describe|openapi|strict|refine)$/;

/** Express and Hono routes, and fetch and axios calls. */
export function readHttp(source: HttpFile): void {
  for (const call of source.calls(SITES)) {
    if (MAKES_ROUTER.test(call.name)) source.publish(call.node, (value) => routerOf(source, value));
    else if (call.name === "create") source.publish(call.node, (value) => madeClient(source, value));
    else if (call.name === "use" || call.name === "route") readMount(source, call);
    else if (isRoute(source, call)) readRoute(source, call);
    else readRequest(source, call);
  }
  for (const { index, 0: lead } of source.text.matchAll(/^(?:export default|module\.exports =) /gm)) {
    const holder = source.root.descendantForIndex(index, index + lead.length) ?? undefined;
    const ref = routerOf(source, field(holder, "value") ?? field(holder, "right"));
    const client = madeClient(source, field(holder, "value") ?? field(holder, "right"));
    if ((client ?? ref) !== undefined) source.facts.names.push(["default", (client ?? ref) as HttpObjectRef]);
  }
}

function routerOf(source: HttpFile, written: MaybeNode): HttpObjectRef | undefined {
  const node = source.value(written);
  const call = invocationOf(node);
  if (!call) return source.imported(node);
  const { name, args, on } = call;
  if (MAKES_ROUTER.test(name))
    return source.thing(call.node, () => ({ is: "router", prefix: "", root: name === "express" }));
  if (name === "require") return { module: source.string(args[0]), names: [] };
  if (name !== "basePath" && !(name === "route" && args.length === 1))
    return CHAINS.has(name) ? routerOf(source, on) : undefined;
  const parent = routerOf(source, on);
  const prefix = source.string(args[0]);
  // A router that is made and given a base path in one expression is mounted as one thing.
  if (name === "basePath" && invocationOf(on)) return source.thing(call.node, () => ({ is: "router", prefix }));
  const known = source.facts.things.length;
  const router = source.thing(call.node, () => ({ is: "router", prefix: "" }));
  if (router >= known) source.facts.mounts.push({ on: parent, router, prefix });
  return router;
}

function readMount(source: HttpFile, { name, on, args }: Invocation): void {
  if (!on || (name === "route" && args.length < 2)) return;
  const prefixes = source.strings(args[0]);
  const isPrefixed =
    name === "route" || prefixes[0] !== HOLE || (args.length > 1 && /prefix|path|base|url/i.test(args[0]?.text ?? ""));
  for (const argument of args.slice(isPrefixed ? 1 : 0)) {
    const router = routerOf(source, argument);
    if (router === undefined) continue;
    for (const prefix of isPrefixed ? prefixes : [""])
      source.facts.mounts.push({ on: routerOf(source, on), router, prefix });
  }
}

function isRoute(source: HttpFile, { name, on, args }: Invocation): boolean {
  if (!on || args.length === 0 || name === "request" || name === "fetch") return false;
  if (args.length === 1 && (!invocationOf(on) || source.string(args[0]) !== HOLE)) return false;
  if (name === "on" && args.length < 3) return false;
  const router = routerOf(source, on);
  if (typeof router === "number") return true;
  return (
    ROUTER_NAME.test(router?.names.at(-1) ?? "") ||
    (isFunction(args.at(-1)) && source.string(args[0]).startsWith("/") && !invocationOf(on))
  );
}

/** A chained route that names no path has that of the link before it. */
function pathsOf(source: HttpFile, call: Invocation | undefined): string[] {
  if (!call || !CHAINS.has(call.name) || call.name === "route") return [""];
  const paths = source.strings(call.args[call.name === "on" ? 1 : 0]);
  const inherits =
    paths[0] === HOLE &&
    invocationOf(call.on) &&
    (call.args.length === 1 || !/path|url|route/i.test(call.args[0]?.text ?? ""));
  return inherits ? pathsOf(source, invocationOf(call.on)) : paths;
}

function readRoute(source: HttpFile, call: Invocation): void {
  const needs: HttpKeys = {};
  for (const argument of call.args) {
    const validator = invocationOf(argument);
    const target = validator && /validator$/i.test(validator.name) ? source.string(validator.args[0]) : "";
    if (Object.hasOwn(VALIDATED, target))
      needs[VALIDATED[target] as keyof HttpKeys] = requiredBy(source, validator?.args[1]);
  }
  const on = routerOf(source, call.on);
  const line = lineOf(call.args[0] ?? call.node);
  const exclusive = exclusivenessOf(source, call);
  for (const name of call.name === "on" ? source.strings(call.args[0]) : [call.name]) {
    const method = name === "all" || name.includes(HOLE) ? "*" : name.toUpperCase();
    for (const path of pathsOf(source, call))
      source.facts.routes.push({ on, method, path, line, needs, models: [], exclusive });
  }
}

function exclusivenessOf(source: HttpFile, { node, args }: Invocation): HttpRoute["exclusive"] {
  const within = alwaysRunBy(node);
  if (within === undefined || !answers(source, args.at(-1))) return undefined;
  if (!/["']fastify["']/.test(source.text)) return { within };
  return /\bconstraints\b/.test(node.text) ? undefined : { within, name: "fastify" };
}

/** Whether a handler keeps a request from the routes after it. One from another file is judged by its name. */
function answers(source: HttpFile, written: MaybeNode): boolean {
  let handler = source.value(written);
  const wrapped = invocationOf(handler)?.args.at(-1);
  if (wrapped) return isFunction(wrapped) && answers(source, wrapped);
  if (handler?.type === "identifier") {
    const at = source.text.indexOf(`function ${handler.text}(`);
    if (at >= 0) handler = source.root.descendantForIndex(at, at + 1)?.parent ?? undefined;
  }
  if (!handler) return false;
  if (!isFunction(handler)) return !!source.imported(handler) && !MIDDLEWARE_NAME.test(handler.text);
  const next = /^\w+/.exec(field(handler, "parameters")?.namedChildren[2]?.text ?? "")?.[0] ?? "next";
  // `next(error)` and `.catch(next)` lead to the error handlers, and not to the next route.
  return !new RegExp(String.raw`(?<!catch\(|\.)\b${next}\b(?!\(\s*\w)`).test(field(handler, "body")?.text ?? "");
}

function requiredBy(source: HttpFile, schema: MaybeNode): string[] {
  const call = invocationOf(source.value(schema));
  if (call && REFINES.test(call.name)) return requiredBy(source, call.on);
  const fields = call && /^(?:object|strictObject)$/.test(call.name) ? source.entries(call.args[0]) : undefined;
  return [...(fields ?? [])].filter(([, type]) => isRequired(source, type)).map(([name]) => name);
}

function isRequired(source: HttpFile, type: MaybeNode): boolean {
  const call = invocationOf(source.value(type));
  if (!call) return false;
  if (call.on?.text === "z") return STRICT_TYPE.test(call.name);
  return (REFINES.test(call.name) || STRICT_TYPE.test(call.name)) && isRequired(source, call.on);
}

function madeClient(source: HttpFile, node: MaybeNode): number | undefined {
  const call = invocationOf(source.value(node));
  if (call?.name !== "create" || call.on?.text !== "axios") return undefined;
  const config = optionsOf(source, call.args[0]);
  const base = config && !config.has("baseURL") ? "" : source.string(config?.get("baseURL"));
  const isPlain = config && !/\.(?:interceptors|defaults)\b/.test(source.text);
  const sends = isPlain ? { query: source.keys(config.get("params")), header: source.keys(config.get("headers")) } : {};
  return source.thing(call.node, () => ({ is: "client", base, sends }));
}

function optionsOf(source: HttpFile, node: MaybeNode): NodesByKey | undefined {
  return node ? source.entries(node) : new Map();
}

function readRequest(source: HttpFile, call: Invocation): void {
  const { name, on, args } = call;
  if (call.spread || args.length === 0) return;
  const isFetch = name === "fetch" && (!on || /^(?:window|globalThis|self)$/.test(on.text));
  if (!isFetch && !(name === "request" && isApp(source, on))) return void readAxios(source, call);
  const options = optionsOf(source, args[1]);
  if (!options) return;
  addRequest(source, call, {
    method: options.has("method") ? source.string(options.get("method")) : "get",
    url: source.string(args[0]),
    sends: { body: source.keys(options.get("body")), query: [], header: source.keys(options.get("headers")) },
  });
}

/** Hono's `app.request` is shaped like fetch, and an app is often imported. */
function isApp(source: HttpFile, node: MaybeNode): boolean {
  return node?.text === "app" || typeof routerOf(source, node) === "number";
}

function readAxios(source: HttpFile, call: Invocation): void {
  const { name, on, args } = call;
  const isGeneral = name === "axios" || name === "request";
  if (!isGeneral && !METHODS.includes(name)) return;
  const isPlain = name === "axios" || on?.text === "axios";
  const client = isPlain
    ? undefined
    : (madeClient(source, on) ?? (CLIENT_NAME.test(on?.text ?? "") ? source.imported(on) : undefined));
  if (!isPlain && client === undefined) return;
  const hasBody = /^(?:post|put|patch)$/.test(name);
  const inline = isGeneral ? source.entries(args[0]) : undefined;
  const config = inline ?? optionsOf(source, args[hasBody ? 2 : 1]);
  if (isGeneral && !config) return;
  const path = source.string(inline ? inline.get("url") : args[0]);
  const base = config?.has("baseURL") ? source.string(config.get("baseURL")) : undefined;
  const keys = (option: string) => config && source.keys(config.get(option));
  addRequest(source, call, {
    client: base === undefined ? client : undefined,
    method: !isGeneral ? name : config?.has("method") ? source.string(config.get("method")) : "get",
    url: base === undefined || path.includes("://") ? path : `${base}/${path}`,
    sends: {
      body: hasBody ? source.keys(args[1]) : keys("data"),
      query: keys("params"),
      header: isPlain && source.text.includes("axios.defaults") ? undefined : keys("headers"),
    },
  });
}
