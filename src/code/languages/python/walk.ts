import type { Call, Expr } from "../../facts.js";
import type { Frame } from "./frame.js";
import type { Syntax } from "./syntax.js";

/** The grammar is recursive and imports may not be, so its parts get back to the two dispatchers through this. */
export interface Walk {
  expression(frame: Frame, node: Syntax | undefined, call?: Call): Expr | undefined;
  statement(frame: Frame, node: Syntax | undefined): void;
}

export const readOperand: Walk["expression"] = (frame, node, call) => frame.source.walk.expression(frame, node, call);
export const readBody: Walk["statement"] = (frame, node) => frame.source.walk.statement(frame, node);
