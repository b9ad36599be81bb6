import { CLASS_KINDS, FUNCTION_KINDS, planterOf } from "./by-name.mjs";
import { childrenOf, field } from "./corpus.mjs";

const child = (node, type) => childrenOf(node).find((each) => each.type === type);

export const kotlin = planterOf({
  files: /\.kt$/,
  grammar: "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm",
  kinds: [...FUNCTION_KINDS, ...CLASS_KINDS],
  types: ["class_declaration", "object_declaration"],
  functions: ["function_declaration"],
  nameOf: (node) => field(node, "name"),
  listOf: (node) =>
    child(node, "function_value_parameters") ?? child(child(node, "primary_constructor"), "class_parameters"),
  calls: {
    call_expression(node) {
      const [callee, list] = [node.firstNamedChild, child(node, "value_arguments")];
      if (!list) return {};
      if (callee.type !== "navigation_expression") return { name: callee, list };
      return { name: callee.lastNamedChild, on: callee.firstNamedChild, list };
    },
  },
  statements: ["call_expression", "property_declaration", "return_expression", "assignment"],
  blocks: ["block"],
  optional: /=/,
  spread: /^\*|^\w+ =/,
  parameter: "planted: Int",
  member: (value) => `fun plantedMember(): Int { return ${value} }`,
  namespace: {
    declaration: /^package ([\w.]+)/m,
    imports: (namespace, name) => `import ${namespace}.${name}\n`,
    user: (namespace, name) => `package elsewhere\n\nimport ${namespace}.${name}\n\nfun planted(held: ${name}) {}\n`,
  },
});
