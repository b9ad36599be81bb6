import type { Call, Expr } from "../../facts.js";
import { untracedMember } from "../../facts-builder.js";
import { words } from "../common.js";
import { instance, member, type RustFrame, result, unwrap, wrap } from "./frame.js";
import { follow, type Segment } from "./paths.js";

const UNWRAPS = words("unwrap expect unwrap_or unwrap_or_else unwrap_or_default");
const KEEPS_PAYLOAD = words("context with_context map_err ok ok_or ok_or_else as_ref as_mut as_deref cloned copied");
const ITERATES = words("iter iter_mut into_iter");
/** A smart pointer's own methods come before those of what it points to. */
const OF_POINTER = words("clone as_ref as_mut borrow borrow_mut into_owned to_mut");

/** With no `call`, the arguments could not be counted. */
export function callMethod(
  frame: RustFrame,
  receiver: Expr | undefined,
  { name, line }: Segment,
  call?: Call,
): Expr | undefined {
  // A unit struct or a variant is named like a type, and is a value.
  const method = member(instance(receiver), name, "value");
  if (!OF_POINTER.has(name)) frame.facts.use(method ?? untracedMember(name), line, call ? { call } : {});
  if (name === "clone") return receiver;
  if (UNWRAPS.has(name)) return unwrap("try", receiver);
  if (KEEPS_PAYLOAD.has(name)) return wrap("try", unwrap("try", receiver));
  return ITERATES.has(name) ? wrap("list", unwrap("list", receiver)) : result(method);
}

export function callPath(
  frame: RustFrame,
  segments: Segment[] | undefined,
  call?: Call,
  first?: Expr,
): Expr | undefined {
  const callee = follow(frame, segments, "value", call);
  const ending = (segments ?? [])
    .slice(-2)
    .map(({ name }) => name)
    .join("::");
  if (/^(?:(?:Box|Arc|Rc)::new|(?:Arc|Rc)::clone)$/.test(ending)) return first;
  if (ending === "Some" || ending === "Ok") return wrap("try", first);
  // `default` is usually derived, and then has no definition to read.
  const isDefault = callee?.is === "member" && /^[A-Z]\w*::default$/.test(ending);
  return isDefault ? instance(callee.of) : result(callee);
}

/** The fields that one struct literal sets. */
export function noteFields({ facts }: RustFrame, fields: Segment[]): void {
  facts.distinct(fields.map(({ name, line }) => ({ kind: "field", key: name, line, refused: true })));
}

export function readField(frame: RustFrame, owner: Expr | undefined, { name, line }: Segment): Expr | undefined {
  const target = member(owner, name, "field");
  frame.facts.use(target, line);
  return target;
}

export function selfValue({ self }: RustFrame): Expr | undefined {
  return instance(self);
}
