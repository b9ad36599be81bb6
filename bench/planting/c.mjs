import { FUNCTION_KINDS, planterOf } from "./by-name.mjs";
import { field } from "./corpus.mjs";

function functionIn(node) {
  const inner = field(node, "declarator");
  return !inner || inner.type === "function_declarator" ? inner : functionIn(inner);
}

const lastOf = (name) => (field(name, "name") ? lastOf(field(name, "name")) : name);

export const C_SYNTAX = {
  files: /\.[ch]$/,
  grammar: "tree-sitter-c/tree-sitter-c.wasm",
  kinds: FUNCTION_KINDS,
  types: [],
  functions: ["function_definition"],
  prototypes: ["declaration", "field_declaration"],
  nameOf(node) {
    if (node.type.endsWith("_specifier")) return field(node, "body") && field(node, "name");
    return lastOf(field(functionIn(node), "declarator"));
  },
  listOf: (node) => field(functionIn(node), "parameters"),
  calls: {
    call_expression(node) {
      const callee = field(node, "function");
      return {
        name: lastOf(field(callee, "field") ?? callee),
        on: field(callee, "argument"),
        list: field(node, "arguments"),
      };
    },
  },
  statements: ["expression_statement", "declaration", "return_statement"],
  blocks: ["compound_statement"],
  optional: /=/,
  spread: /\.\.\.$/,
  parameter: "int planted",
  member: (value) => `int planted_member(void) { return ${value}; }`,
};

export const c = planterOf(C_SYNTAX);
