import { childrenOf, field, spanOf, statementAround } from "./corpus.mjs";
import { listsOf } from "./kinds.mjs";

const STATEMENTS = ["expression_statement", "return_statement", "assert_statement", "raise_statement"];
/** Any other decorator may change how a function is called. */
const PLAIN_DECORATOR = /^@(staticmethod|classmethod|(abc\.)?abstractmethod)$/;

const undecorated = (node) => field(node, "definition") ?? node;
const nameOf = (node) => field(undecorated(node), "name")?.text;
const decoratorsOf = (node) => childrenOf(node).flatMap(({ type, text }) => (type === "decorator" ? text : []));
const within = (block, type) => childrenOf(block).filter((node) => undecorated(node).type === type);
const methodsOf = (type) => within(field(undecorated(type), "body"), "function_definition");

function parametersOf(node, isMethod) {
  const decorators = node ? decoratorsOf(node) : [];
  if (!node || !decorators.every((decorator) => PLAIN_DECORATOR.test(decorator))) return undefined;
  const list = field(undecorated(node), "parameters");
  const all = childrenOf(list);
  const receiver = isMethod && !decorators.includes("@staticmethod") ? all.shift() : undefined;
  if (receiver?.text.startsWith("*")) return undefined;
  const optional = all.findIndex(({ type, text }) => type.includes("default") || /^[*/]/.test(text));
  const required = optional < 0 ? all.length : optional;
  if (receiver) return { at: receiver.endIndex, required, text: ", planted" };
  return { at: list.startIndex + 1, required, text: all.length > 0 ? "planted, " : "planted" };
}

function definitionsOf(root) {
  const definition = (node, kind, parameters) => ({ name: nameOf(node), kind, ...spanOf(node), parameters });
  const classes = within(root, "class_definition");
  const constructorOf = (type) => methodsOf(type).find((method) => nameOf(method) === "__init__");
  return [
    ...within(root, "function_definition").map((node) => definition(node, "function", parametersOf(node, false))),
    ...classes.map((node) => definition(node, "class", parametersOf(constructorOf(node), true))),
    ...classes.flatMap(methodsOf).map((node) => definition(node, "method", parametersOf(node, true))),
  ].sort((a, b) => a.from - b.from);
}

function bindingsOf(root) {
  const assigned = root.descendantsOfType("assignment").map((node) => field(node, "left"));
  return [
    ...root.descendantsOfType(["function_definition", "class_definition"]).map(nameOf),
    ...assigned.map((left) => (field(left, "attribute") ?? left).text),
    ...root.descendantsOfType("parameters").flatMap((list) => childrenOf(list).map(({ text }) => /\w*/.exec(text)[0])),
  ];
}

function callOf(node) {
  const callee = field(node, "function");
  const name = field(callee, "attribute") ?? callee;
  const statement = name.type === "identifier" && statementAround(node, STATEMENTS, ["block", "module"]);
  if (!statement) return [];
  const list = field(node, "arguments");
  const types = list.type === "argument_list" ? childrenOf(list).map(({ type }) => type) : [list.type];
  const spread = types.some((type) => type.endsWith("splat"));
  const positional = spread ? undefined : types.filter((type) => type !== "keyword_argument").length;
  return { name: name.text, at: name.startIndex, on: field(callee, "object")?.text, positional, statement };
}

function importOf(node) {
  const imported = node.childrenForFieldName("name");
  return {
    module: field(node, "module_name").text.split(".").at(-1),
    names: imported.map((entry) => (field(entry, "name") ?? entry).text),
    bound: imported.map((entry) => (field(entry, "alias") ?? entry).text),
    ...spanOf(node),
  };
}

function typeOf(node) {
  const bases = childrenOf(field(undecorated(node), "superclasses")).map(({ text }) => text);
  const methods = methodsOf(node);
  const abstract = methods.filter((method) => decoratorsOf(method).some((text) => text.endsWith("abstractmethod")));
  const decorator = abstract.flatMap(decoratorsOf).find((text) => text.endsWith("abstractmethod"));
  const isContract = decorator && bases.some((base) => /\bABC(Meta)?$/.test(base));
  const member = [decorator, "def planted_member(self):", "    pass"];
  return {
    name: nameOf(node),
    nameAt: field(undecorated(node), "name").startIndex,
    ...spanOf(node),
    members: methods.map(({ startIndex }) => startIndex),
    contract: isContract ? { required: abstract.map(nameOf), member } : undefined,
    implemented: decorator ? [] : bases.map((base) => base.replace(/\[.*/s, "")),
    has: methods.map(nameOf),
  };
}

export const python = {
  grammarOf: (path) => (path.endsWith(".py") ? "python" : undefined),
  comment: "#",
  snippets: {
    isolated: (statement) => [statement],
    function: (value) => ["def planted_twice():", `    return ${value}`],
    method: (value) => ["def planted_twice(self):", `    return ${value}`],
  },
  outline: (root) => ({
    bindings: bindingsOf(root),
    literals: [
      ...listsOf(root, "dictionary", "pair", (value) => `"planted": ${value},`),
      ...listsOf(root, "argument_list", "keyword_argument", (value) => `planted=${value},`),
    ],
    definitions: definitionsOf(root),
    calls: root.descendantsOfType("call").flatMap(callOf),
    imports: within(root, "import_from_statement").map(importOf),
    types: within(root, "class_definition").map(typeOf),
  }),
};
