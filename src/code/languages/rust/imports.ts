import type { Node } from "web-tree-sitter";
import type { Scope } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { slotsOf } from "./attributes.js";
import { childrenOf, member, moduleOf, nameOf, type RustAttributes, type RustFrame } from "./frame.js";
import { follow, type Segment } from "./paths.js";
import { segmentsOf } from "./types.js";

function bind(frame: RustFrame, path: Segment[], alias: string | undefined, attributes: RustAttributes): void {
  const ofModule = path.length > 1 && path.at(-1)?.name === "self";
  const segments = ofModule ? path.slice(0, -1) : path;
  const last = segments.at(-1);
  const value = follow(frame, segments, ofModule ? "type" : undefined);
  const name = alias ?? last?.name;
  if (!last || !name || name === "_") return;
  // `use log::log` cannot bring a type, which would hide the crate that it comes from.
  const space = ofModule ? "type" : segments.length > 1 && segments[0]?.name === name ? "value" : undefined;
  // Imports of one name from two places may be in different spaces, so only the same import twice is sure to clash.
  const slots = slotsOf(attributes, `use ${segments.map((segment) => segment.name).join("::")}`);
  frame.facts.define(frame.scope, { name, line: last.line, value, space, slots });
}

export function readUse(
  frame: RustFrame,
  node: Node | undefined,
  attributes: RustAttributes,
  prefix: Segment[] = [],
): void {
  const extended = (path: Node | undefined) => [...prefix, ...(segmentsOf(frame, path) ?? [])];
  switch (node?.type) {
    case "use_list":
      for (const child of childrenOf(node)) readUse(frame, child, attributes, prefix);
      break;
    case "scoped_use_list":
      readUse(frame, field(node, "list"), attributes, extended(field(node, "path")));
      break;
    case "use_as_clause":
      bind(frame, extended(field(node, "path")), nameOf(frame, field(node, "alias")), attributes);
      break;
    case "use_wildcard":
      readGlob(frame, extended(childrenOf(node)[0]));
      break;
    default:
      bind(frame, extended(node), undefined, attributes);
  }
}

function readGlob(frame: RustFrame, segments: Segment[]): void {
  const scope = frame.facts.scope(frame.scope);
  const source = follow(frame, segments, "type");
  if (source) scope.wildcards = [...(scope.wildcards ?? []), source];
  else scope.open = true;
}

export function readExternCrate(frame: RustFrame, node: Node): void {
  const crate = nameOf(frame, field(node, "name"));
  const value = crate === "self" ? moduleOf("crate") : member(moduleOf("extern"), crate, "type");
  const name = nameOf(frame, field(node, "alias")) || crate;
  frame.facts.define(frame.scope, { name, line: lineOf(node), space: "type", value });
}

/** An import beside an item of its name, as in `mod run; use self::run::run;`, is in the other space. */
export function separateImports({ definitions }: Scope): void {
  const taken = new Map(
    definitions.filter(({ space, slots }) => space && slots).map(({ name, space }) => [name, space]),
  );
  for (const definition of definitions) {
    const other = !definition.space && definition.slots?.[0]?.startsWith("use ") && taken.get(definition.name);
    if (other) definition.space = other === "type" ? "value" : "type";
  }
}
