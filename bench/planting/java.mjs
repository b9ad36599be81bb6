import { field, spanOf, statementAround } from "./corpus.mjs";

const TYPES = ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];
const STATEMENTS = ["expression_statement", "return_statement", "throw_statement", "local_variable_declaration"];

const childrenOf = (node) => (node?.namedChildren ?? []).filter(({ isExtra }) => !isExtra);
const within = (node, ...types) => childrenOf(node).filter(({ type }) => types.includes(type));
const nameOf = (node) => field(node, "name").text;
const membersOf = (type, kind) => within(field(type, "body"), kind);
const methodsOf = (type) => membersOf(type, "method_declaration");
const modifiersOf = (node) => within(node, "modifiers")[0]?.text ?? "";
const plain = ({ text }) => text.replace(/<.*/s, "");

function parametersOf(node) {
  const list = field(node, "parameters");
  const text = childrenOf(list).length > 0 ? "int planted, " : "int planted";
  return { at: list.startIndex + 1, required: within(list, "formal_parameter").length, text };
}

/** With a second constructor, written or generated, a call might still fit. */
function soleConstructorOf(type) {
  const [only, ...more] = membersOf(type, "constructor_declaration");
  return only && more.length === 0 && !/ArgsConstructor/.test(modifiersOf(type)) ? parametersOf(only) : undefined;
}

function definitionsOf(types) {
  const definition = (node, kind, parameters) => ({ name: nameOf(node), kind, ...spanOf(node), parameters });
  // A method that overrides a library's is also reached through the library's type.
  const methods = types.flatMap(methodsOf).filter((node) => !modifiersOf(node).includes("@Override"));
  return [
    ...types.map((node) => definition(node, "class", soleConstructorOf(node))),
    ...methods.map((node) => definition(node, "method", parametersOf(node))),
  ].sort((a, b) => a.from - b.from);
}

function bindingsOf(root) {
  const declared = root.descendantsOfType([...TYPES, "method_declaration"]).map(nameOf);
  if (!root.text.includes("lombok")) return declared;
  const fields = root.descendantsOfType("field_declaration").map((node) => nameOf(field(node, "declarator")));
  const accessors = (name) => ["get", "set", "is"].map((verb) => verb + name[0].toUpperCase() + name.slice(1));
  return [...declared, ...fields, ...fields.flatMap(accessors)];
}

function callOf(node) {
  const name = field(node, "name") ?? field(node, "type");
  const statement = statementAround(node, STATEMENTS, ["block", "constructor_body", "class_body"]);
  if (!statement) return [];
  const positional = childrenOf(field(node, "arguments")).length;
  return { name: plain(name), at: name.startIndex, on: field(node, "object")?.text, positional, statement };
}

function importOf(node) {
  const parts = childrenOf(node)[0].text.split(".");
  const names = within(node, "asterisk").length > 0 ? [] : parts.slice(-1);
  return { module: parts.at(/^import\s+static\b/.test(node.text) ? -2 : -1), names, bound: names, ...spanOf(node) };
}

function typeOf(node) {
  const methods = methodsOf(node);
  const isAbstract = /\babstract\b/.test(modifiersOf(node));
  const required = methods.filter((method) => !field(method, "body")).map(nameOf);
  const isContract = (isAbstract || node.type === "interface_declaration") && methods.length > 0;
  const bases = [...childrenOf(field(node, "superclass")), ...childrenOf(childrenOf(field(node, "interfaces"))[0])];
  return {
    name: nameOf(node),
    nameAt: field(node, "name").startIndex,
    ...spanOf(node),
    members: methods.map(({ startIndex }) => startIndex),
    contract: isContract ? { required, member: ["public abstract void plantedMember();"] } : undefined,
    implemented: isAbstract ? [] : bases.map(plain),
    has: methods.map(nameOf),
  };
}

export const java = {
  grammarOf: (path) => (path.endsWith(".java") ? "java" : undefined),
  comment: "//",
  snippets: {
    isolated: (statement) => ["if (true) {", statement, "}"],
    function: (value) => [`class PlantedTwice { int value = ${value}; }`],
    method: (value) => [`private int plantedTwice() { return ${value}; }`],
  },
  outline(root) {
    const types = within(root, ...TYPES);
    return {
      bindings: bindingsOf(root),
      definitions: definitionsOf(types),
      calls: root.descendantsOfType(["method_invocation", "object_creation_expression"]).flatMap(callOf),
      imports: within(root, "import_declaration").map(importOf),
      types: types.map(typeOf),
    };
  },
};
