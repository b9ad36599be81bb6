import type { LightLanguage } from "../../light/language.js";

const TYPES = ["class", "interface", "trait", "enum"];
const TYPE = "[(name) (qualified_name)] @use.type";

export const php: LightLanguage = {
  name: "php",
  extensions: [".php"],
  grammar: "php",
  companions: /\.(?:inc|module|phtml)$/,
  namespaces: "flat",
  explicitReceiver: true,
  namedArguments: true,
  extraArguments: true,
  caseless: true,
  builtins: "getMessage getCode getPrevious getIterator jsonSerialize offsetGet offsetSet setUp tearDown __toString",
  queries: String.raw`
(namespace_definition name: (_) @name body: (_)) @namespace
(namespace_definition name: (_) @name !body) @namespace.rest
(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @import alias: (_)? @alias))
(namespace_use_declaration
  (namespace_name) @prefix
  (namespace_use_group (namespace_use_clause . [(name) (qualified_name)] @import alias: (_)? @alias)))

${TYPES.map((type) => `(${type}_declaration name: (_) @name) @define.type`).join("\n")}
(function_definition name: (_) @name parameters: (_) @parameters) @define.function
(method_declaration name: (_) @name parameters: (_) @parameters (#not-eq? @name "__construct")) @define.method
(method_declaration name: (_) @_name parameters: (_) @parameters (#eq? @_name "__construct")) @define.constructor
(const_declaration (const_element . (name) @name)) @define.value
(enum_case name: (_) @name) @define.value
(property_declaration (property_element name: (_) @name)) @define.value

(method_declaration (visibility_modifier) @private (#eq? @private "private"))
(base_clause ${TYPE} @base)
(use_declaration ${TYPE} @base)
(method_declaration name: (_) @dynamic (#any-of? @dynamic "__call" "__callStatic"))
(use_as_clause (name) @mention)
((string_content) @mention (#match? @mention "^[\\w\\\\]+$"))
((comment) @mention (#match? @mention "@method "))
(function_call_expression function: (name) @_alias arguments: (_) @mention (#eq? @_alias "class_alias"))
(if_statement condition: (_) @_test (#match? @_test "_exists|defined")) @conditional

(simple_parameter name: (variable_name (name) @label)) @parameter
(simple_parameter default_value: (_)) @optional
(property_promotion_parameter name: (variable_name (name) @label)) @parameter
(property_promotion_parameter default_value: (_)) @optional
(variadic_parameter) @parameter @rest
(argument name: (_) @label) @keyword
(argument (variadic_unpacking)) @rest
(arguments (variadic_placeholder)) @ignore

; An import that nothing uses is no error, so only what follows is a use.
(named_type ${TYPE})
(class_interface_clause ${TYPE})
(binary_expression "instanceof" right: ${TYPE})
(attribute ${TYPE})
(object_creation_expression ${TYPE} (arguments)? @arguments) @call
(function_call_expression function: [(name) (qualified_name)] @use arguments: (_) @arguments)
(member_call_expression object: (_) @receiver name: (name) @use arguments: (_) @arguments)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @use arguments: (_) @arguments)
(scoped_call_expression scope: (_) @receiver name: (name) @use arguments: (_) @arguments)
(scoped_call_expression scope: ${TYPE})
(scoped_property_access_expression scope: ${TYPE})
(class_constant_access_expression . ${TYPE})
(class_constant_access_expression . (_) @receiver (name) @use .)
`,
};
