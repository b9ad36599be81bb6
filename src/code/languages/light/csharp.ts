import type { LightLanguage } from "../../light/language.js";

const TYPES = ["class", "struct", "interface", "record", "enum", "delegate"];
const NAME = "[(identifier) @use (generic_name (identifier) @use)]";
const TYPE = `[(identifier) @use.type (generic_name (identifier) @use.type)]`;

export const csharp: LightLanguage = {
  name: "csharp",
  extensions: [".cs"],
  grammar: "c-sharp",
  companions: /\.(?:vb|fs|tt|xaml|razor|resx|proto)$/,
  namespaces: "nested",
  implicitImports: true,
  overloads: true,
  namedArguments: true,
  builtins: "ToString Equals GetHashCode GetType GetEnumerator CompareTo Dispose ToList ToArray TryGetValue",
  queries: `
(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @namespace.rest
(using_directive !name [(identifier) (qualified_name)] @import.all)
(using_directive "global" !name [(identifier) (qualified_name)] @import.global)
(using_directive name: (_) @alias [(identifier) (qualified_name)] @import)
(using_directive "global" name: (_) @mention)
(using_directive name: (_) @ignore)

${TYPES.map((type) => `(${type}_declaration name: (_) @name) @define.type`).join("\n")}
(constructor_declaration name: (_) @ignore parameters: (_) @parameters) @define.constructor
(class_declaration (parameter_list) @parameters @define.constructor)
(struct_declaration (parameter_list) @parameters @define.constructor)
(record_declaration (parameter_list) @parameters @define.constructor)
(record_declaration (parameter_list (parameter name: (_) @mention)))
; A struct can always be made with no arguments.
(struct_declaration "struct" @define.constructor @parameters.none @repeatable)
(record_declaration "struct" @define.constructor @parameters.none @repeatable)
(method_declaration name: (_) @name parameters: (_) @parameters) @define.method
(local_function_statement name: (_) @name) @define.function
(property_declaration name: (_) @name) @define.value
(event_declaration name: (_) @name) @define.value
(enum_member_declaration name: (_) @name) @define.value
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @define.value
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @define.value

((modifier) @override (#eq? @override "override"))
(method_declaration (modifier) @private (#eq? @private "private"))
(field_declaration (modifier) @private (#eq? @private "private"))
(class_declaration (modifier) @private (#any-of? @private "private" "file"))
((modifier) @repeatable (#eq? @repeatable "partial"))
(constructor_declaration (modifier) @variant (#eq? @variant "static"))
(explicit_interface_specifier) @variant @override
(type_parameter_list) @variant
(base_list (_) @base)
; A source generator can add to a partial class whatever an attribute asks for.
(class_declaration (attribute_list) (modifier) @dynamic (#eq? @dynamic "partial"))
(preproc_if) @conditional

(parameter name: (_) @label @local) @parameter
(parameter "=") @optional
(parameter (modifier) @_this (#eq? @_this "this")) @self
(parameter_list name: (_) @local) @rest
(argument name: (_) @label) @keyword

(local_declaration_statement (variable_declaration (variable_declarator name: (_) @local)))
(for_statement (variable_declaration (variable_declarator name: (_) @local)))
(using_statement (variable_declaration (variable_declarator name: (_) @local)))
(implicit_parameter) @local
(type_parameter name: (_) @local)
(foreach_statement left: (identifier) @local)
(declaration_expression name: (_) @local)
(declaration_pattern name: (_) @local)
(catch_declaration name: (_) @local)
(tuple_pattern name: (_) @local)
(from_clause name: (_) @local)
(tuple_element name: (_) @mention)
(anonymous_object_creation_expression (identifier) @mention)

(identifier) @use
(variable_declaration type: ${TYPE})
(parameter type: ${TYPE})
(property_declaration type: ${TYPE})
(method_declaration returns: ${TYPE})
(base_list ${TYPE})
(type_argument_list ${TYPE})
(qualified_name qualifier: (_) @qualifier name: ${NAME})
(member_access_expression expression: _ @qualifier name: ${NAME})
(member_binding_expression name: ${NAME}) @receiver
(initializer_expression (assignment_expression left: (identifier) @use) @receiver)
(object_creation_expression type: ${TYPE}) @call
(object_creation_expression type: ${NAME} arguments: (_) @arguments)
(object_creation_expression type: (qualified_name name: ${TYPE}) arguments: (_) @arguments)
(invocation_expression
  function: [
    (identifier) @use
    (generic_name (identifier) @use)
    (member_access_expression name: ${NAME})
    (conditional_access_expression (member_binding_expression name: ${NAME}))
  ]
  arguments: (_) @arguments)
`,
};
