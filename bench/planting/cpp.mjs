import { CLASS_KINDS, FUNCTION_KINDS, planterOf } from "./by-name.mjs";
import { C_SYNTAX } from "./c.mjs";
import { field } from "./corpus.mjs";

export const cpp = planterOf({
  ...C_SYNTAX,
  files: /\.(cc|cpp|cxx|h|hpp)$/,
  grammar: "cpp",
  kinds: [...FUNCTION_KINDS, ...CLASS_KINDS],
  types: ["class_specifier", "struct_specifier"],
  isConstructor: (name, type) => name === type,
  calls: {
    ...C_SYNTAX.calls,
    new_expression: (node) => ({ name: field(node, "type"), list: field(node, "arguments") }),
    init_declarator: (node) =>
      field(node, "value").type === "argument_list"
        ? { name: field(node.parent, "type"), list: field(node, "value") }
        : {},
  },
});
