import type { Node } from "web-tree-sitter";
import { field, lineOf, scopeOf } from "../common.js";
import { attributed, slotsOf } from "./attributes.js";
import { readData } from "./data.js";
import { childrenOf, moduleOf, nameOf, type RustAttributes, type RustFrame } from "./frame.js";
import { readAssociable } from "./functions.js";
import { readExternCrate, readUse, separateImports } from "./imports.js";
import { readItemMacro, readMacroDefinition } from "./macros.js";
import { readImpl, readTrait } from "./traits.js";

function readModule(frame: RustFrame, node: Node, attributes: RustAttributes): void {
  const { facts, crates, modules } = frame;
  const name = nameOf(frame, field(node, "name"));
  const [body, line] = [field(node, "body"), lineOf(node)];
  const definition = facts.define(frame.scope, { name, line, space: "type", slots: slotsOf(attributes, "type") });
  if (body) {
    const type = { name: `mod ${name}`, bases: [] };
    // Alternatives of one name need labels of their own.
    const label = attributes.condition === "cfg(test)" ? name : name + attributes.condition;
    const scope = facts.addScope(crates, label, { type, open: attributes.rewritten }, frame.scope);
    definition.value = scopeOf(scope);
    readItems(
      { facts, crates, readItem, scope, modules: [...modules, { folder: attributes.path ?? name, scope }] },
      body,
    );
  } else if (attributes.path !== null) {
    const file = attributes.path === undefined ? name : `#${attributes.path}`;
    definition.value = moduleOf([...modules.map(({ folder }) => folder), file].join("/"));
    facts.use(definition.value, line);
  }
}

type ItemReader = (frame: RustFrame, node: Node, attributes: RustAttributes) => void;

const READERS = new Map<string, ItemReader>([
  ["mod_item", readModule],
  ["foreign_mod_item", (frame, node, { condition }) => readItems(frame, field(node, "body"), condition)],
  ["use_declaration", (frame, node, attributes) => readUse(frame, field(node, "argument"), attributes)],
  ["extern_crate_declaration", readExternCrate],
  ["struct_item", readData],
  ["union_item", readData],
  ["enum_item", readData],
  ["trait_item", readTrait],
  ["impl_item", readImpl],
  ["macro_invocation", readItemMacro],
  ["macro_definition", readMacroDefinition],
]);

/** False when the node is no item. */
export function readItem(frame: RustFrame, node: Node, attributes: RustAttributes): boolean {
  const read = READERS.get(node.type);
  const definition = read ? undefined : readAssociable(frame, node, attributes);
  if (!read && !definition) return false;
  read?.(frame, node, attributes);
  if (definition && definition.name !== "_")
    frame.facts.define(frame.scope, { ...definition, slots: slotsOf(attributes, definition.space ?? "") });
  if (attributes.rewritten) frame.facts.scope(frame.scope).open = true;
  return true;
}

/** `condition` is the `cfg` of an `extern` block, whose items join the module around it. */
export function readItems(frame: RustFrame, list: Node | undefined, condition = ""): void {
  for (const [child, attributes] of attributed(frame, list)) {
    const item = child.type === "expression_statement" ? childrenOf(child)[0] : child;
    if (item) readItem(frame, item, condition ? { ...attributes, condition } : attributes);
  }
  separateImports(frame.facts.scope(frame.scope));
}
