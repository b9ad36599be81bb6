import type { LightLanguage } from "../../light/language.js";

export const ruby: LightLanguage = {
  name: "ruby",
  extensions: [".rb"],
  grammar: "ruby",
  companions: /\.(?:c|java|rake)$|(?:^|\/)structure\.sql$/,
  keywordsAsMap: true,
  redefinition: true,
  builtins: `to_s to_a to_h to_i to_f to_sym to_str to_ary to_hash to_proc to_json as_json to_param inspect hash eql?
    dup clone freeze new call each each_pair each_key each_value each_with_index map select size length count first
    last empty? include? key? has_key? keys values values_at fetch dig merge merge! delete clear name message
    read write close respond_to? is_a? kind_of? nil? present? blank? valid? save update destroy id`,
  queries: String.raw`
(module name: (_) @name) @namespace
(module name: (_) @name @repeatable) @define.type
(class name: (_) @name @repeatable) @define.type
(class name: (scope_resolution name: (_) @ignore))
(module name: (scope_resolution name: (_) @ignore))
(assignment left: (constant) @name) @define.value
(method name: (_) @name parameters: (_)? @parameters (#not-eq? @name "initialize")) @define.method
(method name: (_) @ignore parameters: (_)? @parameters (#eq? @ignore "initialize")) @define.constructor
(singleton_method object: (_) @variant name: (_) @name parameters: (_)? @parameters) @define.method
(singleton_method name: (_) @_new (#eq? @_new "new")) @define.constructor
(method !parameters) @parameters.none
(singleton_method !parameters) @parameters.none
(setter (identifier) @ignore @mention)
(alias name: (_) @name @repeatable) @define.method
(call
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @name @define.method @repeatable)
  (#match? @_macro "^(c?attr|mattr|alias_method|define_|def_|delegate|let|subject|scope|has_|belongs_to)"))

(superclass (_) @base)
(call method: (identifier) @_mix arguments: (argument_list (_) @base) (#any-of? @_mix "include" "extend" "prepend"))
((identifier) @dynamic
  (#match? @dynamic "^(method_missing|const_missing|const_set|define_(singleton_)?method|(class|module)_eval|delegate_missing_to)$"))
[(simple_symbol) (hash_key_symbol) (bare_symbol) (bare_string)] @mention
((string_content) @mention (#match? @mention "^\\w+[?!]?$"))
(call method: (identifier) @_eval arguments: (argument_list (string) @mention) (#match? @_eval "eval$"))
((heredoc_content) @mention (#match? @mention "\\bdef "))

(method_parameters (identifier) @parameter @local)
(optional_parameter name: (_) @label @local) @parameter @optional
(keyword_parameter name: (_) @label @local) @parameter @keyword
(keyword_parameter value: (_)) @optional
(method_parameters (destructured_parameter) @parameter)
(splat_parameter) @parameter @rest
(hash_splat_parameter) @parameter @rest.keywords
(forward_parameter) @parameter @rest @rest.keywords
(argument_list (pair key: (_) @label) @keyword)
(argument_list (pair key: (_) @_key "=>")) @ignore
[(splat_argument) (hash_splat_argument) (forward_argument)] @rest
(block_argument) @ignore

(assignment left: (identifier) @local)
(operator_assignment left: (identifier) @local)
(for pattern: (identifier) @local)
${["block_parameters", "lambda_parameters", "destructured_parameter", "left_assignment_list", "rest_assignment"]
  .concat("splat_parameter", "hash_splat_parameter", "block_parameter", "exception_variable", "array_pattern")
  .map((binder) => `(${binder} (identifier) @local)`)
  .join("\n")}

(identifier) @use @call
(constant) @use
(scope_resolution scope: (_) @qualifier name: (_) @use)
(call receiver: (_) @receiver method: (identifier) @use)
(call method: (identifier) @use arguments: (_) @arguments)
(assignment left: (call method: (_) @ignore))
(call
  receiver: [(constant) @use (scope_resolution name: (_) @use)]
  method: (identifier) @_new
  arguments: (_)? @arguments
  (#eq? @_new "new")) @call
`,
};
