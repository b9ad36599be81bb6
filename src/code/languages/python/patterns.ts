import type { Expr } from "../../facts.js";
import { bind, memberOf, nameIn, type PythonFrame } from "./frame.js";
import type { PythonNode } from "./syntax.js";

/** In a `case`, a bare name captures, while a dotted name and the name of a class are read. */
export function readPattern(frame: PythonFrame, node: PythonNode): void {
  const [first, ...rest] = node.children;
  if (node.type === "identifier") bind(frame, node);
  else if (node.type === "dotted_name" && rest.length > 0) readDotted(frame, node);
  else if (node.type === "class_pattern" || node.type === "keyword_pattern") {
    if (first && node.type === "class_pattern") readDotted(frame, first);
    for (const child of rest) readPattern(frame, child);
  } else for (const child of node.children) readPattern(frame, child);
}

function readDotted(frame: PythonFrame, { children: [head, ...members] }: PythonNode): void {
  const { source } = frame;
  if (!head) return;
  let target: Expr | undefined = nameIn(frame, source.text(head));
  source.use(frame, target, head);
  for (const member of members) {
    target = memberOf(target, source.text(member));
    source.use(frame, target, member);
  }
}
