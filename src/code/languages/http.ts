import type { Node } from "web-tree-sitter";
import { groupBy } from "../../base/collections.js";
import { HOLE, type HttpFacts, type HttpObject, type HttpObjectRef } from "../api/facts.js";
import { field, lineOf } from "./common.js";

/** A base address whose value cannot be seen, but whose name says that it is someone else's. */
const FOREIGN_BASE =
  /(?:github|gitlab|bitbucket|stripe|paypal|slack|discord|twilio|sendgrid|openai|anthropic|google|aws|azure|auth0|okta|jira|sentry|shopify|external|third_?party|vendor|partner|upstream)\w*(?:url|uri|host|base|endpoint|api)\W*$/i;

export type MaybeNode = Node | undefined;
export type NodesByKey = Map<string, Node>;

export interface Invocation {
  node: Node;
  name: string;
  on: MaybeNode;
  args: Node[];
  keywords: NodesByKey;
  spread: boolean;
}

const WRAPPER =
  /^(?:parenthesized_expression|await|await_expression|as_expression|satisfies_expression|non_null_expression|type)$/;
const FUNCTION = /^(?:function_(?:definition|declaration|expression)|arrow_function|method_definition|lambda)$/;
/** A name, perhaps dotted, where it may be given a value. */
const BOUND_NAME = /(?<![\p{L}\w$.#])[\p{L}\w$.#]+(?= *(?::[^=\n]{1,200})?[+|]?=[^=>])|(?<= as )[\p{L}\w$.#]+/gu;
const MAX_STEPS = 2000;

export const isFunction = (node: MaybeNode): boolean => FUNCTION.test(node?.type ?? "");

export function childrenOf(node: MaybeNode): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => !!child && child.type !== "comment");
}

export function bare(node: MaybeNode): MaybeNode {
  return node && WRAPPER.test(node.type) ? bare(childrenOf(node)[0]) : node;
}

/** A call or a `new`, in either grammar. */
export function invocationOf(wrapped: MaybeNode): Invocation | undefined {
  const node = bare(wrapped);
  if (!node || !/^(?:call|call_expression|new_expression)$/.test(node.type)) return undefined;
  const callee = bare(field(node, "function") ?? field(node, "constructor"));
  const member = field(callee, "property") ?? field(callee, "attribute");
  const name = member?.text ?? (callee?.type === "identifier" ? callee.text : "");
  const call: Invocation = { node, name, on: field(callee, "object"), args: [], keywords: new Map(), spread: false };
  for (const argument of childrenOf(field(node, "arguments"))) {
    const type = argument.type;
    if (type === "keyword_argument")
      call.keywords.set(field(argument, "name")?.text ?? "", field(argument, "value") ?? argument);
    else if (/splat|spread/.test(type)) call.spread = true;
    else call.args.push(argument);
  }
  return call;
}

function functionAround(node: Node): MaybeNode {
  let around = node.parent;
  while (around && !isFunction(around)) around = around.parent;
  return around ?? undefined;
}

/** Where the function starts that always runs a node, or 0 for the file. Undefined where a condition or a loop stands between. */
export function alwaysRunBy(node: Node): number | undefined {
  for (let around = node.parent; around; around = around.parent) {
    if (isFunction(around)) return around.startIndex + 1;
    if (/^(?:if|switch|match|try|for|for_in|while|with)_statement$|^(?:ternary|binary)_expression$/.test(around.type))
      return undefined;
  }
  return 0;
}

function hasParameter(owner: Node, name: string): boolean {
  return (field(owner, "parameters") ?? field(owner, "parameter"))?.text.split(/[^\w$]+/).includes(name) ?? false;
}

const noFacts = (): HttpFacts => ({ things: [], names: [], routes: [], mounts: [], requests: [] });

/** Runs one language's `read`. Undefined for a file that has nothing to do with HTTP. */
export function collectHttp(root: Node, text: string, read: (source: HttpFile) => void): HttpFacts | undefined {
  const source = new HttpFile(root, text);
  try {
    read(source);
  } catch (error) {
    // Names that are defined by each other must not cost the file its other facts.
    if (error instanceof RangeError) return { ...noFacts(), unread: true };
    throw error;
  }
  // Through JSON, since slices would keep the whole file in memory.
  return Object.values(source.facts).some((list) => list.length > 0)
    ? JSON.parse(JSON.stringify(source.facts))
    : undefined;
}

/** Reads the constants of one TypeScript or Python file, and collects its facts. */
export class HttpFile {
  readonly facts = noFacts();
  readonly #bindings = new Map<string, { value: MaybeNode; owner: number | undefined }[]>();
  readonly #things = new Map<number, number>();
  #boundAt: Map<string, RegExpExecArray[]> | undefined;
  #steps = 0;

  constructor(
    readonly root: Node,
    readonly text: string,
  ) {}

  /** The calls whose name a match of `pattern` starts at. Searching the text is far cheaper than walking the tree. */
  *calls(pattern: RegExp): Generator<Invocation> {
    for (const { index } of this.text.matchAll(pattern)) {
      const name = this.root.descendantForIndex(index, index + 1);
      if (!name?.type.endsWith("identifier")) continue;
      let node = name.parent;
      if (node && /^(?:member_expression|attribute)$/.test(node.type)) node = node.parent;
      if (node?.type === "await_expression") node = node.parent;
      const call = invocationOf(node ?? undefined);
      this.#steps = 0;
      if (call?.name === name.text) yield call;
    }
  }

  /** The index of the thing that a node makes. */
  thing(node: Node, make: () => HttpObject): number {
    if (!this.#things.has(node.id)) this.#things.set(node.id, this.facts.things.push(make()) - 1);
    return this.#things.get(node.id) as number;
  }

  /** Records the top-level name, if any, that is given to a node or to a chain of calls on it. */
  publish(node: Node, refOf: (value: Node) => HttpObjectRef | undefined): void {
    let value = node;
    while (value.parent && /^(?:member|call|as)_expression$/.test(value.parent.type)) value = value.parent;
    const holder = value.parent ?? undefined;
    const name = (field(holder, "name") ?? field(holder, "left"))?.text.replace(/^(?:module\.)?exports\./, "");
    const ref = name && !functionAround(value) ? refOf(value) : undefined;
    if (name && ref !== undefined) this.facts.names.push([name, ref]);
  }

  /** What a name was given, when it was given one thing; any other node as it is. */
  value(wrapped: MaybeNode): MaybeNode {
    const node = bare(wrapped);
    if (++this.#steps > MAX_STEPS) return undefined;
    if (!node || !/^(?:identifier|shorthand_property_identifier|attribute|member_expression)$/.test(node.type))
      return node;
    const name = node.text;
    const bindings = this.#bindingsOf(name);
    if (bindings.length === 0) return node;
    const only = (found: typeof bindings) =>
      found.length === 1 && found[0]?.value ? this.value(found[0].value) : node;
    if (name.includes(".")) return only(bindings);
    for (let owner = functionAround(node); ; owner = functionAround(owner)) {
      const id = owner?.id;
      const here = bindings.filter((binding) => binding.owner === id);
      if (owner && hasParameter(owner, name)) return node;
      if (here.length > 0 || !owner) return only(here);
    }
  }

  /** A string, with a hole for each part that is not constant. */
  string(wrapped: MaybeNode): string {
    const node = this.value(wrapped);
    const join = (parts: MaybeNode[]) =>
      parts
        .map((part) => this.string(part))
        .join("")
        .slice(0, 2000);
    switch (node?.type) {
      case "string":
      case "template_string":
      case "concatenated_string":
        return join(childrenOf(node));
      case "string_start":
      case "string_end":
        return "";
      case "string_fragment":
      case "string_content":
        return node.text.replaceAll(/\{\{|\}\}/g, (pair) => pair.charAt(0));
      case "interpolation":
      case "template_substitution":
        return this.string(childrenOf(node)[0]);
      case "binary_expression":
      case "binary_operator":
        return field(node, "operator")?.text === "+" ? join([field(node, "left"), field(node, "right")]) : HOLE;
      default:
        return node && FOREIGN_BASE.test(node.text.slice(0, 200)) ? "//elsewhere" : HOLE;
    }
  }

  /** One string, or each of a list. */
  strings(wrapped: MaybeNode): string[] {
    const node = this.value(wrapped);
    return (/^(?:array|list|tuple|set)$/.test(node?.type ?? "") ? childrenOf(node) : [node]).map((item) =>
      this.string(item),
    );
  }

  /** The entries of a literal object, when it can have no others. */
  entries(wrapped: MaybeNode): NodesByKey | undefined {
    const node = this.value(wrapped);
    if (node?.type !== "object" && node?.type !== "dictionary") return undefined;
    if (node.id !== bare(wrapped)?.id && this.#mayChange(bare(wrapped)?.text ?? "")) return undefined;
    const entries: NodesByKey = new Map();
    for (const entry of childrenOf(node)) {
      const key = entry.type === "shorthand_property_identifier" ? entry : field(entry, "key");
      const name = key?.type.endsWith("property_identifier") ? key.text : this.string(key);
      if (name.includes(HOLE)) return undefined;
      entries.set(name, field(entry, "value") ?? entry);
    }
    return entries;
  }

  /** The keys of a literal object: none when it is left out, and undefined when they cannot be told. */
  keys(node: MaybeNode): string[] | undefined {
    if (!node) return [];
    const call = invocationOf(this.value(node));
    const entries = this.entries(call?.name === "stringify" || call?.name === "dumps" ? call.args[0] : node);
    return entries && [...entries.keys()];
  }

  /** A dotted name, for the analysis to follow through imports. */
  imported(node: MaybeNode): HttpObjectRef | undefined {
    const text = node?.text ?? "";
    return /^[\w$]+(?:\.[\w$]+)*$/.test(text) ? { names: text.split(".") } : undefined;
  }

  #mayChange(name: string): boolean {
    return [`${name}[`, `${name}.`, `assign(${name}`].some((use) => this.text.includes(use));
  }

  #bindingsOf(name: string) {
    this.#boundAt ??= groupBy(this.text.matchAll(BOUND_NAME), ([word]) => word);
    let found = this.#bindings.get(name);
    if (found) return found;
    found = [];
    for (const { index } of this.#boundAt.get(name) ?? []) {
      const target = this.root.namedDescendantForIndex(index, index + name.length);
      const holder = target?.type === "as_pattern_target" ? target : target?.parent;
      if (!holder || !/assignment|variable_declarator|as_pattern_target/.test(holder.type)) continue;
      const given = field(holder, "value") ?? field(holder, "right") ?? childrenOf(holder.parent ?? undefined)[0];
      found.push({ value: holder.type.startsWith("augmented") ? undefined : given, owner: functionAround(holder)?.id });
    }
    this.#bindings.set(name, found);
    return found;
  }
}

/** Adds a request, unless nothing about its URL is known. */
export function addRequest(
  source: HttpFile,
  { node }: Invocation,
  request: Omit<HttpFacts["requests"][0], "line" | "key">,
): void {
  if (!request.url.includes("/") || request.method.includes(HOLE)) return;
  const key = source.text.slice(node.startIndex, node.endIndex).replaceAll(/\s+/g, "").slice(0, 300);
  source.facts.requests.push({ ...request, method: request.method.toUpperCase(), line: lineOf(node), key });
}
