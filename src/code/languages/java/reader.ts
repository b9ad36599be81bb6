import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import type { LanguageReader } from "../../language.js";
import { field } from "../common.js";
import { creation, enumConstant, typeDeclaration } from "./classes.js";
import * as expressions from "./expressions.js";
import { importDeclaration, packageDeclaration } from "./imports.js";
import { constructorDeclaration, method } from "./methods.js";
import { annotation } from "./modifiers.js";
import { childrenOf, inherited, type JavaFrame, nested, visitChildren } from "./syntax.js";
import { arrayType, genericType, namedType } from "./types.js";
import { caught, forEach, lambda, localVariables, tryWithResources, typePattern } from "./variables.js";

type Handler = (node: Node, frame: JavaFrame) => Expr | undefined;

const skip: Handler = () => undefined;
const block: Handler = (node, frame) => visitChildren(node, nested(frame, node));
const last: Handler = (node, frame) => frame.visit(childrenOf(node).at(-1), frame);

const HANDLERS = new Map<string, Handler>(
  Object.entries<Handler>({
    package_declaration: packageDeclaration,
    import_declaration: importDeclaration,
    module_declaration: skip,
    class_declaration: typeDeclaration,
    interface_declaration: typeDeclaration,
    enum_declaration: typeDeclaration,
    record_declaration: typeDeclaration,
    annotation_type_declaration: typeDeclaration,
    enum_constant: enumConstant,
    method_declaration: method,
    annotation_type_element_declaration: method,
    constructor_declaration: constructorDeclaration,
    compact_constructor_declaration: (node, frame) => frame.visit(field(node, "body"), frame),
    annotation,
    marker_annotation: annotation,

    block,
    for_statement: block,
    catch_clause: block,
    switch_rule: block,
    local_variable_declaration: localVariables,
    enhanced_for_statement: forEach,
    catch_formal_parameter: caught,
    try_with_resources_statement: tryWithResources,
    switch_expression: expressions.switchOver,
    switch_label: expressions.switchLabel,
    labeled_statement: last,
    break_statement: skip,
    continue_statement: skip,
    type_pattern: typePattern,
    record_pattern_component: typePattern,

    identifier: expressions.identifier,
    this: (_, { self }) => self,
    super: (_, { self }) => inherited(self),
    parenthesized_expression: last,
    field_access: expressions.fieldAccess,
    method_invocation: expressions.invocation,
    explicit_constructor_invocation: expressions.constructorInvocation,
    method_reference: expressions.methodReference,
    object_creation_expression: creation,
    cast_expression: expressions.cast,
    array_access: expressions.arrayAccess,
    instanceof_expression: expressions.instanceTest,
    lambda_expression: lambda,
    string_literal: skip,
    line_comment: skip,
    block_comment: skip,

    type_identifier: namedType,
    scoped_type_identifier: namedType,
    generic_type: genericType,
    array_type: arrayType,
    annotated_type: last,
  }),
);

function visit(node: Node | undefined, frame: JavaFrame): Expr | undefined {
  return node && (HANDLERS.get(node.type) ?? visitChildren)(node, frame);
}

export const reader: LanguageReader = {
  grammarsFor: () => ["java"],
  read(root, facts) {
    facts.scope(0).shared = true;
    if (/\blombok\./.test(facts.text)) facts.notes.lombok = "yes";
    // Single imports hide the package's types, and those hide what wildcards bring.
    visitChildren(root, { facts, visit, reads: new Map(), scope: facts.addScope(0, ""), start: 0 });
    facts.notes.types = facts
      .scope(0)
      .definitions.map(({ name }) => name)
      .join(" ");
  },
};
