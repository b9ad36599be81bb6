import { childrenOf, field, spanOf, statementAround } from "./corpus.mjs";
import { listsOf } from "./kinds.mjs";

const STATEMENTS = ["expression_statement", "return_statement", "lexical_declaration", "throw_statement"];
const CLASSES = ["class_declaration", "abstract_class_declaration"];
const NAMED = [
  ...CLASSES,
  "function_declaration",
  "function_signature",
  "interface_declaration",
  "type_alias_declaration",
  "enum_declaration",
  "variable_declarator",
  "method_definition",
  "method_signature",
  "abstract_method_signature",
  "property_signature",
  "public_field_definition",
];

const nameOf = (node) => field(node, "name")?.text;
const membersOf = (type) => childrenOf(field(type, "body"));
const isArrow = (node) => field(node, "value")?.type === "arrow_function";
const isAccessor = (node) => node.children.some(({ type }) => type === "get" || type === "set");

/** Each top-level declaration, with the statement that holds it. */
function declarationsOf(root) {
  return childrenOf(root).map((statement) => {
    const node = field(statement, "declaration") ?? statement;
    return { statement, node: node.type === "lexical_declaration" ? childrenOf(node)[0] : node };
  });
}

function parametersOf(node) {
  // A declared type, not the function's own parameters, says how such a variable is called.
  const list = field(node, "type") ? undefined : field(field(node, "value") ?? node, "parameters");
  const all = childrenOf(list);
  if (!list || /^this\b/.test(all[0]?.text)) return undefined;
  const required = all.filter(
    (entry) => entry.type === "required_parameter" && !field(entry, "value") && !entry.text.startsWith("..."),
  );
  return { at: list.startIndex + 1, required: required.length, text: `planted: symbol${all.length > 0 ? ", " : ""}` };
}

function definitionsOf({ statement, node }) {
  const definition = (named, kind, holder, callable) => ({
    name: nameOf(named),
    kind,
    ...spanOf(holder),
    parameters: parametersOf(callable),
  });
  if (node.type === "function_declaration" || isArrow(node)) return definition(node, "function", statement, node);
  if (!CLASSES.includes(node.type)) return [];
  const methods = membersOf(node).filter(
    (member) => (member.type === "method_definition" && !isAccessor(member)) || isArrow(member),
  );
  const construct = methods.find((method) => nameOf(method) === "constructor");
  return [
    definition(node, "class", statement, construct),
    ...methods.map((method) => definition(method, "method", method, method)),
  ];
}

function bindingsOf(root) {
  return [
    ...root.descendantsOfType(NAMED).map(nameOf),
    ...root.descendantsOfType(["required_parameter", "optional_parameter"]).map((node) => field(node, "pattern")?.text),
    ...root.descendantsOfType("pair").map((node) => field(node, "key").text),
    ...root.descendantsOfType("shorthand_property_identifier_pattern").map(({ text }) => text),
  ];
}

function callOf(node) {
  const callee = field(node, "function") ?? field(node, "constructor");
  const name = field(callee, "property") ?? callee;
  const list = field(node, "arguments");
  if (!name?.type.endsWith("identifier") || list?.type !== "arguments") return [];
  const statement = statementAround(node, STATEMENTS, ["statement_block", "program"]);
  const all = childrenOf(list);
  const positional = all.some(({ type }) => type === "spread_element") ? undefined : all.length;
  const on = field(callee, "object")?.text;
  return statement ? { name: name.text, at: name.startIndex, on, positional, statement } : [];
}

function importOf(node) {
  const source = field(node, "source")?.text.slice(1, -1) ?? "";
  const specifiers = node.descendantsOfType("import_specifier");
  const clause = childrenOf(node).find(({ type }) => type === "import_clause");
  const byDefault = childrenOf(clause).filter(({ type }) => type === "identifier");
  return {
    module: moduleOf(source),
    names: specifiers.map(nameOf),
    bound: [...byDefault, ...specifiers.map((entry) => field(entry, "alias") ?? field(entry, "name"))].map(
      ({ text }) => text,
    ),
    ...spanOf(node),
  };
}

const moduleOf = (source) => source.replace(/^.*\/|\.[jt]sx?$/g, "");

function contractOf(node) {
  if (node.type === "interface_declaration") return { required: [], member: ["plantedMember(): void;"] };
  if (node.type === "abstract_class_declaration") return { required: [], member: ["abstract plantedMember(): void;"] };
  return undefined;
}

function typeOf({ node }) {
  const heritage = childrenOf(node).find(({ type }) => type === "class_heritage");
  const bases = childrenOf(heritage).flatMap(childrenOf);
  const members = membersOf(node);
  return {
    name: nameOf(node),
    nameAt: field(node, "name").startIndex,
    ...spanOf(node),
    // A decorator is a node of its own, which must stay with the member after it.
    members: members.filter((_, index) => members[index - 1]?.type !== "decorator").map(({ startIndex }) => startIndex),
    contract: contractOf(node),
    implemented: node.type === "class_declaration" ? bases.map(({ text }) => text.replace(/<.*/s, "")) : [],
    has: [],
  };
}

/** Plain JavaScript is left out, since a call there that lacks an argument is not sure to break. */
export const typescript = {
  grammarOf: (path) => (path.endsWith(".tsx") ? "tsx" : path.endsWith(".ts") ? "typescript" : undefined),
  comment: "//",
  snippets: {
    isolated: (statement) => ["{", statement, "}"],
    function: (value) => ["function plantedTwice(): number {", `  return ${value};`, "}"],
    method: (value) => ["plantedTwice(): number {", `  return ${value};`, "}"],
  },
  outline(root) {
    const declarations = declarationsOf(root);
    return {
      bindings: bindingsOf(root),
      literals: listsOf(root, "object", "pair", (value) => `planted: ${value},`),
      definitions: declarations.flatMap(definitionsOf),
      calls: root.descendantsOfType(["call_expression", "new_expression"]).flatMap(callOf),
      imports: declarations.flatMap(({ node }) => (node.type === "import_statement" ? importOf(node) : [])),
      types: declarations.filter(({ node }) => [...CLASSES, "interface_declaration"].includes(node.type)).map(typeOf),
    };
  },
};
