import type { Parameter } from "../../facts.js";
import { words } from "../common.js";
import { MARKER_BASES } from "./builtins.js";
import type { ClassInfo, PythonFile } from "./frame.js";
import { argumentsOf, calleeOf, descendants, type PythonNode, part } from "./syntax.js";

const OLD_ATTRS = words("attr.s attr.attr attr.attrs attr.attributes");
const NEW_ATTRS = words("attr.define attr.frozen attr.mutable attr.dataclass");
const FIELD_MAKERS = words("dataclasses.field attr.ib attr.attrib attr.field");

export function isRecordDecorator(name: string): boolean {
  return name === "dataclasses.dataclass" || OLD_ATTRS.has(name) || NEW_ATTRS.has(name);
}

/** Sets a class's `fields`, and says whether a dataclass, attrs or NamedTuple makes a constructor of them. */
export function readFields(source: PythonFile, info: ClassInfo, body: PythonNode, decorators: PythonNode[]): boolean {
  const decorator = decorators.find((each) => isRecordDecorator(source.qualified(calleeOf(each))));
  info.fields = inheritedFields(source, info);
  if (!decorator && !info.bases.includes("typing.NamedTuple")) return false;
  const options = argumentsOf(decorator);
  const computed = options.some(({ type }) => type !== "keyword_argument") || source.keyword(options, "these");
  if (computed) info.fields = undefined;
  if (info.fields) {
    const own = ownFields(source, body, decorator ? source.qualified(calleeOf(decorator)) : "", options);
    info.fields = [...new Map([...info.fields, ...own].map((field) => [field.name, field])).values()];
  }
  return source.keyword(options, "init")?.type !== "false";
}

function inheritedFields(source: PythonFile, { bases }: ClassInfo): Parameter[] | undefined {
  const inherited = bases
    .filter((base) => !MARKER_BASES.has(base) && base !== "typing.NamedTuple" && base !== "Exception")
    .map((base) => source.classNamed(base)?.fields);
  return inherited.includes(undefined) ? undefined : inherited.reverse().flatMap((fields) => fields ?? []);
}

function ownFields(source: PythonFile, body: PythonNode, maker: string, options: PythonNode[]): Parameter[] {
  const assignments = body.children
    .flatMap((statement) => (statement.type === "expression_statement" ? statement.children : []))
    .filter((node) => node.type === "assignment" && part(node, "left")?.type === "identifier");
  const isMade = (node: PythonNode) => makerCall(source, node) !== undefined;
  const isAttrs = maker.startsWith("attr.");
  const automatic = source.keyword(options, "auto_attribs")?.type;
  const byAnnotation =
    !isAttrs ||
    automatic === "true" ||
    (!automatic && NEW_ATTRS.has(maker) && !assignments.some((node) => isMade(node) && !part(node, "type")));
  const defaults = new Set(isAttrs ? descendants(body, "decorator").map((each) => source.text(each)) : []);
  let keywordOnly = source.keyword(options, "kw_only")?.type === "true";
  return assignments.flatMap((node) => {
    const type = source.text(part(node, "type"));
    if (/\bKW_ONLY$/.test(type)) keywordOnly = true;
    if (byAnnotation ? !type || /\b(?:ClassVar|KW_ONLY)\b/.test(type) : !isMade(node)) return [];
    const field = fieldOf(source, node, keywordOnly, isAttrs);
    const defaulted = defaults.has(`@${source.text(part(node, "left"))}.default`);
    return field ? [defaulted ? { ...field, optional: true } : field] : [];
  });
}

function makerCall(source: PythonFile, assignment: PythonNode): PythonNode | undefined {
  const right = part(assignment, "right");
  return right?.type === "call" && FIELD_MAKERS.has(source.qualified(calleeOf(right))) ? right : undefined;
}

function fieldOf(source: PythonFile, node: PythonNode, keywordOnly: boolean, isAttrs: boolean): Parameter | undefined {
  const made = makerCall(source, node);
  const args = argumentsOf(made);
  const option = (name: string) => source.keyword(args, name);
  if (option("init")?.type === "false") return undefined;
  const written = source.text(part(node, "left"));
  const optional = made
    ? args.some(({ type }) => type !== "keyword_argument") || ["default", "default_factory", "factory"].some(option)
    : part(node, "right") !== undefined;
  return {
    name: source.literal(option("alias")) ?? (isAttrs ? written.replace(/^_+/, "") : written),
    by: (option("kw_only") ? option("kw_only")?.type === "true" : keywordOnly) ? "keyword" : "either",
    ...(optional && { optional }),
  };
}
