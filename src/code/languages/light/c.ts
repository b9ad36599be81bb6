import type { LightLanguage } from "../../light/language.js";

/** A declarator, also behind one or two stars. */
export const behindStars = (inner: string): string =>
  `[${inner} (pointer_declarator declarator: [${inner} (pointer_declarator declarator: ${inner})])]`;

const FUNCTION = behindStars("(function_declarator declarator: (identifier) @name parameters: (_) @parameters)");
const variable = (name: string) => behindStars(`[${name} (array_declarator declarator: ${name})]`);

/** What C++ has too. */
export const C_QUERIES = `
(preproc_def name: (_) @name @repeatable) @define.macro
(preproc_function_def name: (_) @name @repeatable) @define.macro
(preproc_params (identifier) @ignore)
(preproc_arg) @mention
((preproc_arg) @dynamic (#match? @dynamic "##"))
; To ask whether a macro exists is not to need it.
(preproc_ifdef name: (_) @ignore)
(preproc_defined (identifier) @ignore)
(preproc_if condition: (identifier) @ignore)
(preproc_if) @conditional
(preproc_ifdef "#ifdef") @conditional
(preproc_else) @conditional

(function_definition type: (_) declarator: ${FUNCTION}) @define.function
(declaration type: (_) declarator: ${FUNCTION} @repeatable) @define.function
(declaration declarator: ${variable("(identifier) @name")} @repeatable) @define.value
(declaration declarator: (init_declarator declarator: ${variable("(identifier) @name")})) @define.value
(field_declaration declarator: ${variable("(field_identifier) @name")}) @define.value
(type_definition declarator: ${variable("(type_identifier) @name")} @repeatable) @define.type
(parenthesized_declarator (pointer_declarator declarator: (_) @mention))
(struct_specifier name: (type_identifier) @name body: (_)) @define.type
(union_specifier name: (type_identifier) @name body: (_)) @define.type
(enum_specifier name: (type_identifier) @name body: (_)) @define.type
; An enumerator is in reach without its type, as a macro is.
(enumerator name: (_) @name) @define.macro
((storage_class_specifier) @private (#eq? @private "static"))
; What looks like a function with a name in capitals is a macro that makes one.
(function_declarator declarator: (identifier) @repeatable parameters: (_) @ignore (#match? @repeatable "^[A-Z_0-9]+$"))

((parameter_declaration) @parameter (#not-eq? @parameter "void"))
(parameter_declaration declarator: ${variable("(identifier) @label @local")}) @parameter

(identifier) @use
(type_identifier) @use.type
(field_identifier) @use @receiver
(call_expression
  function: [(identifier) @use (field_expression field: (field_identifier) @use)]
  arguments: (_) @arguments)
; Such a macro may stand for several arguments.
(argument_list (identifier) @rest (#match? @rest "^[A-Z_]*(ARGS?|PARAMS)(_[A-Z_]+)?$"))
`;

export const c: LightLanguage = {
  name: "c",
  extensions: [".c"],
  grammar: "tree-sitter-c/tree-sitter-c.wasm",
  companions:
    /\.(?:in|inc|inl|ipp|tcc|def|y|l|s|S|asm|m|mm|cu|cuh|proto|cmake)$|(?:^|\/)(?:configure\.ac|CMakeLists\.txt)$/,
  explicitReceiver: true,
  macros: true,
  queries: `${C_QUERIES}
(variadic_parameter) @parameter @rest
; An empty list says nothing of the parameters.
((parameter_list) @ignore (#eq? @ignore "()"))
(parameter_list (identifier)) @ignore
`,
};
