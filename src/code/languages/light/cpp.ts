import type { LightLanguage } from "../../light/language.js";
import { behindStars, C_QUERIES, c } from "./c.js";

const declarator = (name: string) => `(function_declarator declarator: ${name} parameters: (_) @parameters)`;
const returning = (inner: string) => `[${behindStars(inner)} (reference_declarator ${inner})]`;
const METHOD = returning(declarator("[(field_identifier) (qualified_identifier)] @name"));
const CONSTRUCTOR = declarator("(identifier) @ignore");
const NAME = "(identifier) @use (template_function name: (identifier) @use)";

export const cpp: LightLanguage = {
  name: "cpp",
  family: c.name,
  extensions: [".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"],
  grammar: "cpp",
  companions: c.companions,
  headers: /\.h\w*$/,
  overloads: true,
  macros: true,
  builtins: `begin end size empty clear data at find count insert erase front back get reset swap first second what
    push_back pop_back emplace_back c_str str value length append to_string value_type size_type const_iterator`,
  queries: `${C_QUERIES}
(namespace_definition name: (_) @name) @namespace
(namespace_alias_definition name: (_) @alias (_) @import)
(using_declaration "namespace" (_) @base)
(using_declaration (qualified_identifier) @mention)
(class_specifier name: (type_identifier) @name body: (_)) @define.type
(alias_declaration name: (_) @name @repeatable) @define.type
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(function_definition type: (_) declarator: ${METHOD}) @define.function
(field_declaration declarator: ${METHOD}) @define.function
(function_definition declarator: (reference_declarator ${declarator("(identifier) @name")})) @define.function
(declaration declarator: (reference_declarator ${declarator("(identifier) @name")}) @repeatable) @define.function
(function_definition !type declarator: ${CONSTRUCTOR}) @define.constructor
(declaration !type declarator: ${CONSTRUCTOR}) @define.constructor
(function_definition !type declarator: ${declarator("(qualified_identifier)")}) @define.function
(function_declarator declarator: (qualified_identifier name: [(identifier) @ignore (qualified_identifier name: (_) @ignore)]))
(function_declarator [(type_qualifier) (ref_qualifier) (requires_clause)] @variant)
(virtual_specifier) @override
(friend_declaration (_ declarator: (_) @mention))

(optional_parameter_declaration) @parameter @optional
(optional_parameter_declaration declarator: ${behindStars("(identifier) @label @local")}) @parameter
(parameter_declaration declarator: (reference_declarator (identifier) @label)) @parameter
(variadic_parameter_declaration) @parameter @rest
(parameter_list "...") @rest
(parameter_pack_expansion) @rest

(reference_declarator (identifier) @local)
(for_range_loop declarator: ${behindStars("(identifier) @local")})
(structured_binding_declarator (identifier) @local)
(type_parameter_declaration (type_identifier) @mention)

(namespace_identifier) @use
(qualified_identifier scope: (_) @qualifier name: [${NAME} (type_identifier) @use (template_type name: (_) @use)])
(call_expression
  function: [
    (template_function name: (identifier) @use)
    (qualified_identifier name: [${NAME} (qualified_identifier name: [${NAME}])])
    (field_expression field: (template_method name: (_) @use))
  ]
  arguments: (_) @arguments)
(new_expression
  type: [(type_identifier) @use (qualified_identifier name: (type_identifier) @use)]
  arguments: (argument_list) @arguments)
(declaration type: (type_identifier) @use declarator: (init_declarator value: (argument_list) @arguments))
`,
};
