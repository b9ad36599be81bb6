import { CLASS_KINDS, planterOf } from "./by-name.mjs";
import { field } from "./corpus.mjs";

export const ruby = planterOf({
  files: /\.rb$/,
  grammar: "ruby",
  comment: "#",
  kinds: CLASS_KINDS,
  types: ["class", "module"],
  functions: ["method", "singleton_method"],
  nameOf: (node) => field(node, "name"),
  listOf: (node) => field(node, "parameters"),
  isConstructor: (name) => name === "initialize",
  calls: {
    call(node) {
      const [name, on, list] = ["method", "receiver", "arguments"].map((each) => field(node, each));
      return name?.text === "new" ? { name: field(on, "name") ?? on, list } : { name, on, list };
    },
  },
  statements: ["call", "assignment"],
  blocks: ["body_statement", "then", "else"],
  optional: /[=:*&]/,
  spread: /^[*&]|^\w+: |=>/,
  parameter: "planted",
  member: (value) => `def planted_member; ${value}; end`,
});
