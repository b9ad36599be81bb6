import { CLASS_KINDS, planterOf } from "./by-name.mjs";
import { field } from "./corpus.mjs";

const plain = (name) => (name?.type === "generic_name" ? name.firstNamedChild : name);

export const csharp = planterOf({
  files: /\.cs$/,
  grammar: "c-sharp",
  kinds: CLASS_KINDS,
  types: ["class_declaration", "interface_declaration", "struct_declaration"],
  functions: ["method_declaration", "constructor_declaration"],
  nameOf: (node) => field(node, "name"),
  listOf: (node) => field(node, "parameters"),
  isConstructor: (name, type) => name === type,
  calls: {
    invocation_expression: (node) => ({
      name: plain(field(field(node, "function"), "name")),
      on: field(field(node, "function"), "expression"),
      list: field(node, "arguments"),
    }),
    object_creation_expression: (node) => ({ name: plain(field(node, "type")), list: field(node, "arguments") }),
  },
  statements: ["expression_statement", "local_declaration_statement", "return_statement"],
  blocks: ["block"],
  optional: /=/,
  spread: /^\w+:/,
  parameter: "int planted",
  member: (value) => `public int PlantedMember() { return ${value}; }`,
  namespace: {
    declaration: /\bnamespace ([\w.]+)(?=\s*[;{])/,
    imports: (namespace) => `using ${namespace};`,
    user: (namespace, name) => `using ${namespace};\n\nclass PlantedUser { ${name} held; }\n`,
  },
});
