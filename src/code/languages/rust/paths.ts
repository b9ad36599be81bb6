import type { Call, Expr, Space } from "../../facts.js";
import { scopeOf } from "../common.js";
import { member, moduleOf, type RustFrame } from "./frame.js";

export interface Segment {
  name: string;
  line: number;
}

const isKeyword = (name: string | undefined) => /^(?:self|super|crate|Self|)$/.test(name ?? "");

function moduleAbove({ modules }: RustFrame, levels: number): Expr {
  const inline = modules[modules.length - 1 - levels];
  return inline
    ? scopeOf(inline.scope)
    : moduleOf(
        Array(levels - modules.length)
          .fill("super")
          .join("::") || "self",
      );
}

function startOf(frame: RustFrame, keywords: string[]): Expr | undefined {
  if (keywords[0] === "Self") return frame.self;
  if (keywords[0] === "crate") return moduleOf("crate");
  if (keywords[0] === "") return moduleOf("extern");
  return moduleAbove(frame, keywords.filter((name) => name === "super").length);
}

/** Notes a use of each step. `space` and `call` are those of the last. */
export function follow(
  frame: RustFrame,
  segments: Segment[] | undefined,
  space?: Space,
  call?: Call,
): Expr | undefined {
  if (!segments?.length) return undefined;
  const named = segments.findIndex(({ name }) => !isKeyword(name));
  const keywords = (named < 0 ? segments : segments.slice(0, named)).map(({ name }) => name);
  let target = keywords.length > 0 ? startOf(frame, keywords) : undefined;
  if (named < 0 && call) frame.facts.use(target, segments[0]?.line ?? 1, { call });
  for (let index = keywords.length; index < segments.length; index++) {
    const { name, line } = segments[index] as Segment;
    const last = index === segments.length - 1;
    const wanted = last ? space : "type";
    target = index === 0 ? { is: "name", name, scope: frame.scope, space: wanted } : member(target, name, wanted);
    frame.facts.use(target, line, last && call ? { call } : {});
  }
  return target;
}
