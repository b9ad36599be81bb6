import type { Call, Expr } from "../../facts.js";
import { spell, untracedMember } from "../../facts-builder.js";
import { instanceOf, scopeOf } from "../common.js";
import { narrow, openUp } from "./assignments.js";
import { imported, isExportsObject, required } from "./commonjs.js";
import { field, hasToken, isFunction, isTested, type ScriptNode } from "./syntax.js";
import {
  declaredBy,
  LIST,
  type Meaning,
  memberOf,
  type NodeContext,
  type NodeHandler,
  type NodeHandlers,
  named,
  PROMISE,
  unwrap,
  use,
  valueAt,
  visit,
  visitChildren,
  type WalkPosition,
  wrap,
} from "./walk.js";

/** Functions that add members to their first argument. */
const EXTENDERS = /^(?:assign|extend|inherits|mixin|merge|defaults|definePropert(?:y|ies)|setPrototypeOf)$/;
/** Functions that give back what they are given. */
const IDENTITIES = /^(?:(?:React\.)?useCallback|Object\.(?:freeze|seal))$/;

/** A member of the module's own exports. Handing them to other code lets that add to them. */
function ownExports({ parent }: ScriptNode, { file }: WalkPosition): Meaning {
  if (parent?.type !== "member_expression" && !hasToken(parent, "typeof")) file.facts.scope(file.exports).open = true;
  return { value: instanceOf(scopeOf(file.exports)) };
}

const identifier: NodeHandler = (node, at, { call }) => {
  const name = at.file.text(node);
  // In a JSX tag, the grammar takes `this` for a name.
  if (name === "this") return { value: at.self };
  if (name === "exports" && !at.file.typed) return ownExports(node, at);
  if (name === "eval" && call) at.file.facts.scope(at.scope).open = true;
  const value = named(name, at.scope, "value");
  const isGuard = node.parent?.type === "unary_expression" && hasToken(node.parent, "typeof");
  if (isGuard && !at.file.typed) at.guarded.add(name);
  if (!isGuard) use(at, value, node.line, { call });
  return { value };
};

const member: NodeHandler = (node, at, { call }) => {
  if (isExportsObject(node, at)) return ownExports(node, at);
  const [object, property] = [field(node, "object"), field(node, "property")];
  const owner = valueAt(object, at);
  // In a type, `import("m").T` is the module itself and not a promise of it.
  const isImportType = owner?.is === "wrap" && field(object, "function")?.type === "import";
  const name = at.file.nameOf(property);
  if (isImportType && !/^(?:then|catch|finally)$/.test(name ?? "")) return importedType(owner.of, name, node, at);
  const value = memberOf(owner, name, "value");
  if (!value && call && property) use(at, untracedMember(name), property.line, { call });
  if (value?.is !== "member" || !property) return { value };
  if (!at.file.typed && isTested(node)) at.guarded.add(spell(value));
  use(at, value, property.line, { call });
  return { value };
};

function importedType(module: Expr, name: string | undefined, node: ScriptNode, at: WalkPosition): Meaning {
  const type = memberOf(module, name);
  use(at, type, node.line);
  return { value: node.parent?.type === "type_query" ? type : instanceOf(type) };
}

function callOf(list: ScriptNode | undefined, at: WalkPosition): Call | undefined {
  if (list?.type === "template_string") return undefined;
  const all = list?.children ?? [];
  const positional = all.filter(({ type }) => type !== "spread_element").length;
  return { positional, ...(positional < all.length && { spread: true }), ...(!at.file.typed && { lenient: true }) };
}

function loaded(callee: ScriptNode, source: ScriptNode | undefined, at: WalkPosition): Meaning | undefined {
  if (source?.type !== "string") return undefined;
  if (callee.type === "import") return { value: wrap(PROMISE, imported(source, at)) };
  if (callee.type !== "identifier" || at.file.text(callee) !== "require") return undefined;
  at.file.systems.add("require");
  const value = required(source, at);
  // To TypeScript it is `any`.
  return at.file.typed ? {} : { value };
}

const invocation: NodeHandler = (node, at, hint) => {
  const callee = field(node, "function") ?? field(node, "constructor");
  const list = field(node, "arguments");
  const [first] = list?.children ?? [];
  if (!callee) return visitChildren(node, at);
  const module = loaded(callee, first, at);
  if (module) return module;
  const of = valueAt(callee, at, { call: callOf(list, at) });
  visit(field(node, "type_arguments"), at);
  const name = at.file.nameOf(field(callee, "property") ?? callee) ?? "";
  const written = callee.end - callee.start < 40 ? at.file.text(callee) : "";
  const isIdentity = IDENTITIES.test(written);
  const wraps = hint.bound && node.type === "call_expression" && isFunction(first) && /^(?:_\.)?[\w$]+$/.test(written);
  const label = first?.type === "string" ? at.file.nameOf(first) : (hint.name ?? name);
  const others: NodeContext = { name: label };
  const [given] = (list?.children ?? []).map((each, index) =>
    visit(each, at, index === 0 && (wraps || isIdentity) ? { ...others, bound: true } : others),
  );
  if (EXTENDERS.test(name)) openUp(given?.value, at);
  if (isIdentity) return given;
  if (wraps && given?.signature) return { signature: { ...given.signature, unsure: true } };
  return { value: of && { is: "result", of } };
};

const element: NodeHandler = (node, at) => {
  const attributes = node.children.filter(({ type }) => type === "jsx_attribute");
  if (attributes.some(({ line }) => line > node.line)) {
    const refused = at.file.typed;
    at.file.facts.distinct(
      attributes.map(({ children: [name], line }) => ({
        kind: "key",
        key: name ? at.file.text(name) : "",
        line,
        refused,
      })),
    );
  }
  for (const child of node.children) {
    const isTag = child.field === "name" && child.type !== "member_expression";
    if (!isTag || /^[A-Z_$][\w$]*$/.test(at.file.text(child))) visit(child, at);
  }
  return undefined;
};

const same: NodeHandler = (node, at, hint) => visit(node.children[0], at, hint);

export const expressionHandlers: NodeHandlers = {
  identifier,
  shorthand_property_identifier: identifier,
  member_expression: member,
  call_expression: invocation,
  new_expression: invocation,
  jsx_opening_element: element,
  jsx_self_closing_element: element,
  jsx_namespace_name: () => undefined,
  parenthesized_expression: same,
  non_null_expression: same,
  await_expression({ children: [operand] }, at, { call }) {
    // The grammar reads `await f<T>(x)` as a call of `await f`.
    if (call) return visit(operand, at, { call }) && undefined;
    return { value: unwrap(PROMISE, valueAt(operand, at)) };
  },
  subscript_expression(node, at) {
    const index = field(node, "index");
    const owner = valueAt(field(node, "object"), at);
    visit(index, at);
    return { value: index?.type === "string" ? undefined : unwrap(LIST, owner) };
  },
  as_expression({ children: [operand, type] }, at, { name, bound }) {
    const meaning = visit(operand, at, { name, bound });
    return type ? { ...declaredBy(type, at), declared: undefined } : meaning;
  },
  type_assertion({ children: [types, operand] }, at) {
    visit(operand, at);
    const [type] = types?.children ?? [];
    return type && at.file.text(type) !== "const" ? visit(type, at) : undefined;
  },
  satisfies_expression: ({ children: [operand, type] }, at, hint) =>
    visit(operand, at, { ...hint, expected: valueAt(type, at) }),
  binary_expression(node, at) {
    const subject = field(node, hasToken(node, "instanceof") ? "left" : hasToken(node, "in") ? "right" : "");
    if (subject?.type === "identifier") narrow(subject, at);
    return visitChildren(node, at);
  },
};
