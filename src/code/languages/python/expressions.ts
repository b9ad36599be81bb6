import type { Call, Expr } from "../../facts.js";
import { untracedMember } from "../../facts-builder.js";
import { bindTarget } from "./assignments.js";
import { readCall } from "./calls.js";
import { bind, memberOf, nameIn, nestedFrame, type PythonFrame, receiverClass, unwrap } from "./frame.js";
import { noteKeys } from "./keys.js";
import { readParameters } from "./parameters.js";
import { type PythonNode, part, parts } from "./syntax.js";

/** Notes the uses in an expression, and gives the way to its value. `call` is how that value is then called. */
export function readExpression(frame: PythonFrame, node: PythonNode | undefined, call?: Call): Expr | undefined {
  if (!node) return undefined;
  switch (node.type) {
    case "identifier": {
      const name = nameIn(frame, frame.source.text(node));
      // A method always has its receiver, which is the commonest name of all.
      if (call || !receiverClass(frame, node)) frame.source.use(frame, name, node, call);
      return name;
    }
    case "attribute":
      return readAttribute(frame, node, call);
    case "call":
      return readCall(frame, node);
    case "await":
      return unwrap("promise", readExpression(frame, node.children[0]));
    // The grammar reads `[*a.b]` as `(*a).b`, so a splat passes its value on.
    case "list_splat":
    case "parenthesized_expression":
      return readExpression(frame, node.children[0], call);
    case "subscript":
      return readSubscript(frame, node);
    case "keyword_argument":
      return readExpression(frame, part(node, "value"));
    case "named_expression": {
      const value = readExpression(frame, part(node, "value"));
      bind(frame.host ?? frame, node.children[0] ?? node, { value });
      return value;
    }
    case "as_pattern":
      readExpression(frame, node.children[0]);
      return void bindTarget(frame, part(node, "alias"));
    case "lambda":
      return void readLambda(frame, node);
    case "list_comprehension":
    case "set_comprehension":
    case "dictionary_comprehension":
    case "generator_expression":
      return void readComprehension(frame, node);
    default:
      if (node.type === "dictionary") noteKeys(frame.source, node.children);
      if (node.type === "yield" && frame.inFunction) frame.inFunction.yields = true;
      for (const child of node.children) readExpression(frame, child);
      return undefined;
  }
}

function readAttribute(frame: PythonFrame, node: PythonNode, call: Call | undefined): Expr | undefined {
  const { source } = frame;
  const [owner, attribute = node] = node.children;
  const name = source.text(attribute);
  const member = memberOf(readExpression(frame, owner), name);
  source.use(frame, member ?? (call && untracedMember(name)), attribute, call);
  const info = receiverClass(frame, owner);
  if (info && name === "__dict__") source.facts.scope(info.scope).open = true;
  return member;
}

function readSubscript(frame: PythonFrame, node: PythonNode): Expr | undefined {
  const [container] = node.children.map((child) => readExpression(frame, child));
  const index = node.children[1]?.type;
  return index === "slice" ? undefined : unwrap(index === "integer" ? "list" : "dict", container);
}

function readLambda(frame: PythonFrame, node: PythonNode): void {
  const inner = nestedFrame(frame, "<lambda>");
  readParameters(frame, inner, part(node, "parameters"));
  readExpression(inner, part(node, "body"));
}

function readComprehension(frame: PythonFrame, node: PythonNode): void {
  const inner = { ...nestedFrame(frame, "<for>"), host: frame.host ?? frame };
  const [body, ...clauses] = node.children;
  for (const [index, clause] of clauses.entries()) {
    if (clause.type !== "for_in_clause") {
      readExpression(inner, clause);
      continue;
    }
    // Only the first iterable is evaluated outside, where it can see a class's names.
    const [items] = parts(clause, "right").map((right) => readExpression(index === 0 ? frame : inner, right));
    bindTarget(inner, part(clause, "left"), { value: unwrap("list", items) });
  }
  readExpression(inner, body);
}
