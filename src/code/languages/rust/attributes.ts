import type { Node } from "web-tree-sitter";
import { words } from "../common.js";
import { PLAIN_TRAITS } from "./builtins.js";
import { childrenOf, compact, type RustAttributes, type RustFrame } from "./frame.js";

/** Those that define nothing, and leave a signature as it is written. */
const HARMLESS = words(`
  cfg cfg_attr allow warn deny forbid expect doc inline cold must_use deprecated derive repr path non_exhaustive
  macro_use macro_export no_mangle export_name link link_name link_section used unsafe track_caller target_feature
  ignore should_panic bench main instrument async_trait automatically_derived global_allocator proc_macro
  proc_macro_derive proc_macro_attribute stable unstable serde serde_as error default test_case case serial`);

const NONE: RustAttributes = { condition: "", rewritten: false, derived: false };

function isHarmless(text: string): boolean {
  const path = /^[\w:]*/.exec(text)?.[0] ?? "";
  const name = path.slice(path.lastIndexOf(":") + 1);
  return HARMLESS.has(name) || name.endsWith("test") || /^(?:rustfmt|clippy|diagnostic)::/.test(path);
}

function attributesOf(texts: string[]): RustAttributes {
  if (texts.length === 0) return NONE;
  const derives = texts.flatMap(
    (text) => /^(?:cfg_attr\(.*,)?derive\(([^)]*)/.exec(text)?.[1]?.match(/\w+(?=,|$)/g) ?? [],
  );
  const pathVaries = texts.some((text) => /^cfg_attr\(.*,path=/.test(text));
  return {
    condition: texts.filter((text) => text.startsWith("cfg(")).join(""),
    // Beside a derive, an unknown attribute is one of that derive's options.
    rewritten: derives.length === 0 && !texts.every(isHarmless),
    derived: derives.some((name) => !PLAIN_TRAITS.has(name)),
    path: pathVaries ? null : texts.map((text) => /^path="(.*)"$/.exec(text)?.[1]).find(Boolean),
  };
}

/** The children of a list, each with the attributes that stand before it. */
export function attributed(frame: RustFrame, list: Node | undefined): [Node, RustAttributes][] {
  const entries: [Node, RustAttributes][] = [];
  let texts: string[] = [];
  for (const child of childrenOf(list)) {
    const { type } = child;
    if (type === "attribute_item") texts.push(compact(frame, child).slice(2, -1));
    else if (type !== "inner_attribute_item") {
      entries.push([child, attributesOf(texts)]);
      texts = [];
    }
  }
  return entries;
}

export function slotsOf({ condition, rewritten }: RustAttributes, ...slots: string[]): string[] | undefined {
  return condition || rewritten ? undefined : slots;
}
