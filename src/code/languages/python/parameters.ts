import type { Definition, Parameter, Signature } from "../../facts.js";
import { readAnnotation } from "./annotations.js";
import { bindTarget } from "./assignments.js";
import { bind, type PythonFrame, readOperand } from "./frame.js";
import { type PythonNode, part } from "./syntax.js";

/** Defines parameters in `inner`. Their defaults belong to `outer`, and their annotations to `typed`. */
export function readParameters(
  outer: PythonFrame,
  inner: PythonFrame,
  list: PythonNode | undefined,
  typed = outer,
): { signature: Signature; first?: Definition } {
  const signature: Signature = { parameters: [] };
  let by: Parameter["by"] = "either";
  let first: Definition | undefined;
  for (const node of list?.children ?? []) {
    const target = (node.type.endsWith("_parameter") && node.children[0]) || node;
    const [annotation, fallback] = [part(node, "type"), part(node, "value")];
    const value = readAnnotation(typed, annotation);
    readOperand(outer, fallback);
    if (target.type === "positional_separator") {
      for (const parameter of signature.parameters) delete parameter.by;
    } else if (target.type === "keyword_separator") {
      by = "keyword";
    } else if (target.type === "dictionary_splat_pattern") {
      signature.moreKeywords = true;
      bindTarget(inner, target.children[0]);
    } else if (target.type === "list_splat_pattern") {
      signature.morePositional = true;
      by = "keyword";
      bindTarget(inner, target.children[0]);
    } else {
      const parameter: Parameter = { name: outer.source.text(target), by };
      if (fallback) parameter.optional = true;
      if (annotation) parameter.type = outer.source.text(annotation).replace(/[\s"']/g, "");
      signature.parameters.push(parameter);
      const definition = target.type === "identifier" ? bind(inner, target, { value }) : bindTarget(inner, target);
      if (node === list?.children[0]) first = definition;
    }
  }
  return { signature, first };
}
