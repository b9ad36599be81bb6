import type { LightLanguage } from "../../light/language.js";

const CALLEE = "[(identifier) @use (navigation_expression (identifier) @use .)]";
const modifiersOf = (kind: string) => `
(${kind}_declaration (modifiers (member_modifier) @override) (#eq? @override "override"))
(${kind}_declaration (modifiers (visibility_modifier) @private) (#eq? @private "private"))`;

export const kotlin: LightLanguage = {
  name: "kotlin",
  extensions: [".kt"],
  grammar: "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm",
  companions: /\.(?:java|scala|groovy|proto|sq)$/,
  namespaces: "flat",
  implicitImports: true,
  overloads: true,
  namedArguments: true,
  builtins: `toString equals hashCode copy compareTo invoke get set add remove contains size close map filter forEach
    first last name value isEmpty isNotEmpty toList toSet toInt toLong valueOf values entries`,
  queries: `
(package_header (qualified_identifier) @name) @namespace.rest
(package_header (qualified_identifier (identifier) @ignore))
(import (qualified_identifier) @import.all "*")
((import (qualified_identifier) @import (identifier)? @alias @ignore) @_all (#not-match? @_all "[*]"))
((import (qualified_identifier) @use @absolute) @_all (#not-match? @_all "[*]"))
(import (qualified_identifier (identifier) @ignore))

(class_declaration name: (_) @name) @define.type
(object_declaration name: (_) @name) @define.type
(companion_object name: (_) @mention @ignore)
(type_alias type: (_) @name) @define.type
(primary_constructor (class_parameters) @parameters) @define.constructor
(secondary_constructor (function_value_parameters) @parameters) @define.constructor
(class_parameter ["val" "var"] (identifier) @name) @define.method
(function_declaration name: (_) @name (function_value_parameters) @parameters) @define.function
(property_declaration (variable_declaration . (identifier) @name)) @define.value
(enum_entry (identifier) @name) @define.value

; An extension is reached through a value, like a member.
(function_declaration [(user_type) (nullable_type) (parenthesized_type)] @variant @extension name: (_))
(property_declaration [(user_type) (nullable_type)] @variant @extension (variable_declaration))
(type_parameters) @variant
${["class", "function", "property"].map(modifiersOf).join("\n")}
(platform_modifier) @repeatable
((annotation) @repeatable (#match? @repeatable "JvmName|Deprecated"))
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation) @base])

(parameter . (identifier) @label @local) @parameter
(function_value_parameters (parameter) @optional . "=")
(function_value_parameters (parameter_modifiers) @_many . (parameter) @rest (#match? @_many "vararg"))
(class_parameter (identifier) @label . ":") @parameter
(class_parameter (identifier) @local . ":")
(class_parameter "=") @optional
(class_parameter (modifiers) @_many (#match? @_many "vararg")) @rest
(value_argument . (identifier) @label . "=") @keyword
(value_argument (spread_expression)) @rest

(lambda_parameters (variable_declaration . (identifier) @local))
(multi_variable_declaration (variable_declaration . (identifier) @local))
(for_statement (variable_declaration . (identifier) @local))
(when_subject (variable_declaration . (identifier) @local))
(lambda_literal (property_declaration (variable_declaration . (identifier) @local)))
(catch_block . (identifier) @local)
(type_parameter (identifier) @local)

(identifier) @use
(user_type . (identifier) @use.type)
(user_type (identifier) @receiver . (identifier) @use)
(navigation_expression . (_) @qualifier (identifier) @use .)
(infix_expression . (_) @receiver . (identifier) @use)
(call_expression . ${CALLEE} (value_arguments) @arguments)
(call_expression . ${CALLEE} (annotated_lambda) @block)
(call_expression . (call_expression . ${CALLEE}) (annotated_lambda) @block)
(constructor_invocation (user_type (identifier) @use .) (value_arguments) @arguments)
`,
};
