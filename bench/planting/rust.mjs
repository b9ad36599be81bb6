import { field, spanOf, statementAround } from "./corpus.mjs";
import { listsOf } from "./kinds.mjs";

const STATEMENTS = ["expression_statement", "let_declaration"];
const DEFINING = ["function_item", "function_signature_item", "struct_item", "enum_item", "enum_variant", "trait_item"];
const NAMING = [...DEFINING, "type_item", "mod_item", "field_declaration"];

const childrenOf = (node) => (node?.namedChildren ?? []).filter(({ type }) => !/_comment$|attribute_item$/.test(type));
const within = (block, type) => childrenOf(block).filter((node) => node.type === type);
const nameOf = (node) => field(node, "name")?.text;
const lastName = (path) => path.replace(/<.*/s, "").split("::").at(-1);

/** Where an item starts, with its attributes and documentation. */
function startOf(node) {
  const before = node.previousNamedSibling;
  return before?.type === "attribute_item" || before?.text.startsWith("///") ? startOf(before) : node.startIndex;
}

function parametersOf(node) {
  const list = field(node, "parameters");
  const all = childrenOf(list);
  const receiver = /^[^:]*\bself\b/.test(all[0]?.text ?? "") ? all.shift() : undefined;
  if (receiver) return { at: receiver.endIndex, required: all.length, text: ", planted: u8" };
  return { at: list.startIndex + 1, required: all.length, text: "planted: u8, " };
}

function fieldsOf(node) {
  const body = field(node, "body");
  const text = body?.type === "field_declaration_list" ? " planted: u8," : "u8, ";
  return body && { at: body.startIndex + 1, required: childrenOf(body).length, text };
}

function definitionsOf(root) {
  const as = (kind, parameters) => (node) => ({
    name: nameOf(node),
    kind,
    from: startOf(node),
    to: node.endIndex,
    parameters: parameters(node),
  });
  const inherent = within(root, "impl_item").filter((node) => !field(node, "trait"));
  return [
    ...within(root, "function_item").map(as("function", parametersOf)),
    ...within(root, "struct_item").map(as("class", fieldsOf)),
    ...inherent.flatMap((node) => within(field(node, "body"), "function_item")).map(as("method", parametersOf)),
  ].sort((a, b) => a.from - b.from);
}

/** A struct literal counts as a call. */
function callOf(node) {
  const callee = field(node, "function") ?? field(node, "name");
  const name = field(callee, "field") ?? field(callee, "name") ?? callee;
  const statement = name.type.endsWith("identifier") && statementAround(node, STATEMENTS, ["block"]);
  if (!statement) return [];
  const parts = childrenOf(field(node, "arguments") ?? field(node, "body"));
  const on = (field(callee, "value") ?? field(callee, "path"))?.text.replaceAll("::", ".");
  const positional = parts.some(({ type }) => type === "base_field_initializer") ? undefined : parts.length;
  return { name: name.text, at: name.startIndex, on, positional, statement };
}

function importOf(node) {
  const argument = field(node, "argument");
  const entries = argument.type === "scoped_use_list" ? childrenOf(field(argument, "list")) : [argument];
  const plain = entries.filter(({ type }) => type.endsWith("identifier")).map(({ text }) => lastName(text));
  const path = field(argument, "path")?.text ?? "";
  // A copy of a relative import would mean something else in another file.
  const module = /^(crate|\w+_\w+)::/.test(path) ? lastName(path) : "(relative)";
  return { module, names: plain, bound: plain, ...spanOf(node), from: startOf(node) };
}

function typeOf(node) {
  const members = childrenOf(field(node, "body"));
  const [trait, type] = [field(node, "trait"), field(node, "type") ?? field(node, "name")];
  const required = members.filter((member) => member.type === "function_signature_item").map(nameOf);
  return {
    name: type.text,
    nameAt: type.startIndex,
    ...spanOf(node),
    members: trait ? [] : members.map(startOf),
    contract: node.type === "trait_item" ? { required, member: ["fn planted_member(&self);"] } : undefined,
    implemented: trait && /^\w/.test(type.text) ? [lastName(trait.text)] : [],
    has: members.map(nameOf),
  };
}

export const rust = {
  grammarOf: (path) => (path.endsWith(".rs") ? "rust" : undefined),
  comment: "//",
  /** Moving a file without its `mod` line breaks that side alone. */
  skips: ["moved_module"],
  snippets: {
    module: (statement) => `\nmod planted_user {\n${statement} // planted\n}\n`,
    isolated: (statement) => ["{", statement, "}"],
    function: (value) => [`fn planted_twice() -> u8 { ${value} }`],
    method: (value) => [`fn planted_twice(&self) -> u8 { ${value} }`],
  },
  outline: (root) => ({
    bindings: [
      ...root
        .descendantsOfType("use_declaration")
        .filter((node) => node.parent.type !== "source_file")
        .flatMap((node) => importOf(node).names),
      ...root.descendantsOfType(NAMING).map(nameOf),
      ...root.descendantsOfType(["let_declaration", "parameter"]).map((node) => field(node, "pattern")?.text),
    ],
    literals: listsOf(root, "field_initializer_list", "field_initializer", (value) => `planted: ${value},`),
    enums: listsOf(root, "enum_variant_list", "enum_variant", (value) => `Planted${value} = 77,`),
    definitions: definitionsOf(root),
    calls: root.descendantsOfType(["call_expression", "struct_expression"]).flatMap(callOf),
    imports: within(root, "use_declaration").map(importOf),
    types: [...within(root, "trait_item"), ...within(root, "impl_item")].map(typeOf),
  }),
};
