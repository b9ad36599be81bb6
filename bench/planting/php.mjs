import { CLASS_KINDS, planterOf } from "./by-name.mjs";
import { childrenOf, field } from "./corpus.mjs";

const callOn = (receiver) => (node) => ({
  name: field(node, "name"),
  on: field(node, receiver),
  list: field(node, "arguments"),
});

export const php = planterOf({
  files: /\.php$/,
  grammar: "php",
  kinds: CLASS_KINDS,
  types: ["class_declaration", "interface_declaration", "trait_declaration"],
  functions: ["method_declaration", "function_definition"],
  nameOf: (node) => field(node, "name"),
  listOf: (node) => field(node, "parameters"),
  isConstructor: (name) => name === "__construct",
  calls: {
    member_call_expression: callOn("object"),
    scoped_call_expression: callOn("scope"),
    object_creation_expression: (node) => ({ name: childrenOf(node)[0], list: childrenOf(node)[1] }),
  },
  statements: ["expression_statement", "return_statement"],
  blocks: ["compound_statement"],
  optional: /=/,
  spread: /^\.\.\.|^\w+: /,
  parameter: "$planted",
  member: (value) => `public function plantedMember() { return ${value}; }`,
  namespace: {
    declaration: /^namespace ([\w\\]+);/m,
    imports: (namespace, name) => `use ${namespace}\\${name};`,
    user: (namespace, name) => `<?php\nuse ${namespace}\\${name};\n\nfunction planted(${name} $held) {}\n`,
  },
});
