import { childOfType, field, hasToken, isTested, type ScriptNode } from "./syntax.js";
import type { FileWalk } from "./walk.js";

const REFERENCES = new Set(["identifier", "shorthand_property_identifier"]);
const DOC_HOLDERS =
  /^(?:variable_declarator|\w+_declaration|(?:export|expression)_statement|assignment_expression|pair|\w*field_definition)$/;
const DOC_PARAMETER = /@(?:param|arg|argument)\s+(\{.*?\}+\s*)?(\[)?([\w$]+)(?![\w$.])([^@]*)/g;

/**
 * JavaScript does not say which parameters a call may leave out. These are the ones that a function plainly needs:
 * it uses them, never checks whether they are there except to throw, and does not document them as optional.
 */
export function neededParameters(fn: ScriptNode, names: string[], file: FileWalk): Set<string> {
  const wanted = new Set(names.filter((name) => !/^(?:opt_|optional|maybe)/.test(name)));
  const needed = new Set<string>();
  const spared = documentedAsOptional(fn);
  const pending = fn.children.filter((child) => child.field === "body");
  for (let node = pending.pop(); node; node = pending.pop()) {
    for (const child of node.children) pending.push(child);
    const name = REFERENCES.has(node.type) ? file.text(node) : "";
    if (name === "arguments") return new Set();
    if (wanted.has(name)) (copesWithout(node) ? spared : needed).add(name);
  }
  return new Set([...needed].filter((name) => !spared.has(name)));
}

function copesWithout(reference: ScriptNode): boolean {
  const { parent } = reference;
  if (parent?.type === "assignment_expression" && reference.field === "left") return true;
  // Spreading `undefined` into an object is allowed, and a comparison with a constant is simply false.
  if (parent?.type === "spread_element") return parent.parent?.type !== "arguments" && parent.parent?.type !== "array";
  const isFlag =
    hasToken(parent, "===", "!==") && parent?.children.some(({ type }) => /^(?:true|false|string)$/.test(type));
  return isFlag === true || (isTested(reference) && !isDemanded(reference));
}

/** As in `if (!org) throw …`. */
function isDemanded(reference: ScriptNode): boolean {
  const check = reference.parent;
  if (!hasToken(check, "!", "==", "===")) return false;
  let condition = check?.parent;
  while (hasToken(condition, "||")) condition = condition?.parent;
  const branch = condition?.field === "condition" ? field(condition.parent, "consequence") : undefined;
  return branch?.type === "throw_statement" || childOfType(branch, "throw_statement") !== undefined;
}

function documentedAsOptional(fn: ScriptNode): Set<string> {
  let holder = fn;
  while (!holder.comment && holder.parent && DOC_HOLDERS.test(holder.parent.type)) holder = holder.parent;
  const optional = [...(holder.comment ?? "").matchAll(DOC_PARAMETER)].filter(
    ([, type = "", bracket, , words = ""]) =>
      bracket || /^\{\?|[=?]\}|undefined/.test(type) || /\boptional|\bif (?:given|provided|set|any)\b/i.test(words),
  );
  return new Set(optional.map((match) => match[3] as string));
}
