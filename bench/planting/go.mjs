import { posix } from "node:path";
import { childrenOf, field, spanOf, statementAround } from "./corpus.mjs";
import { KINDS, listsOf } from "./kinds.mjs";

const STATEMENTS = ["expression_statement", "return_statement", "assignment_statement", "short_var_declaration"];
const DECLARING = ["function_declaration", "method_declaration", "method_elem", "type_spec", "type_alias", "var_spec"];

const within = (node, type) => childrenOf(node).filter((child) => child.type === type);
const namesOf = (node) => node.childrenForFieldName("name").filter(({ isNamed }) => isNamed);
const isEverywhere = ({ path, text }) =>
  !/_(windows|linux|darwin)|testdata\//.test(path) && !text.includes("//go:build");

function definitionOf(node, kind) {
  const list = field(node, "parameters");
  const fixed = within(list, "parameter_declaration");
  const required = fixed.reduce((sum, each) => sum + Math.max(1, namesOf(each).length), 0);
  const named = childrenOf(list).every((each) => namesOf(each).length > 0);
  const parameters = named ? { at: list.startIndex + 1, required, text: "planted int, " } : undefined;
  const owner = field(node, "receiver")?.text;
  return { name: field(node, "name").text, kind, owner, ...spanOf(node), parameters };
}

function callOf(node) {
  const callee = field(node, "function");
  const name = field(callee, "field") ?? callee;
  const statement = name.type.endsWith("identifier") && statementAround(node, STATEMENTS, ["statement_list"]);
  if (!statement) return [];
  const types = childrenOf(field(node, "arguments")).map(({ type }) => type);
  const positional = types.includes("variadic_argument") ? undefined : types.length;
  return { name: name.text, at: name.startIndex, on: field(callee, "operand")?.text, positional, statement };
}

function importOf(node) {
  const module = posix.basename(field(node, "path").text.slice(1, -1));
  return { module, names: [], bound: [field(node, "name")?.text ?? module], ...spanOf(node) };
}

function typeOf(node) {
  const body = field(node, "type");
  const members = within(body, "method_elem").map(({ startIndex }) => startIndex);
  return { name: field(node, "name").text, members };
}

/** The shared kinds take a module for a file. Here it is a folder, whose files see each other with no import. */
function acrossPackages({ rule, targets }) {
  const seenFrom = (homes, user) => (call) => {
    const home = homes.get(call.name);
    if (!home || home === user) return call;
    const folder = posix.dirname(home.path);
    const reaches = call.on ? call.on === posix.basename(folder) : folder === posix.dirname(user.path);
    return reaches ? { ...call, on: posix.basename(home.path, ".go") } : { ...call, name: "" };
  };
  return {
    rule,
    targets(corpus) {
      const homes = new Map(corpus.files.flatMap((file) => file.definitions.map(({ name }) => [name, file])));
      const files = corpus.files.map((file) => ({ ...file, calls: file.calls.map(seenFrom(homes, file)) }));
      return targets({ ...corpus, files });
    },
  };
}

const appended = (file, code) => ({ file, from: file.text.length, text: `\n${code}\n` });
const beside = (file, name, code) => ({
  path: posix.join(posix.dirname(file.path), `planted_${name}${file.path.endsWith("_test.go") ? "_test" : ""}.go`),
  text: `package ${file.package}\n\n${code}\n`,
});

/** One plant for each item that `itemsOf` finds in a file which every build has. */
const each = (itemsOf, plant) => (corpus) =>
  corpus.files
    .filter(isEverywhere)
    .flatMap((file) =>
      itemsOf(file).map((item) => [() => ({ about: file.path, usedIn: file.path, ...plant(file, item) })]),
    );

const twice = (file, head) => ({ a: [appended(file, `${head} { _ = 1 }`)], b: [beside(file, "twin", `${head} {}`)] });
const ofKind = (kind) => (file) => file.definitions.filter((definition) => definition.kind === kind).slice(0, 1);

/** Side B's implementer has the interface's present methods, copied from its declaration. */
function grownInterface(file, { name, members }) {
  const methods = members.map(
    (at) => `func (planted) ${/^[^\n]*?(?=\s*\/\/|\n|\s*\}\n)/.exec(file.text.slice(at))[0]} { panic(0) }`,
  );
  const code = ["type planted struct{}", ...methods, `func plantedNew() ${name} { return planted{} }`].join("\n");
  return { a: [{ file, from: members[0], text: "PlantedMember()\n" }], b: [appended(file, code)] };
}

const plainInterfaces = ({ types, text }) =>
  types.filter(
    ({ members }) =>
      members.length > 0 && members.every((at) => /^\w+\(.*[^(,]\n\s*[\w}/]/.test(text.slice(at, at + 400))),
  );

/** The base keeps two real calls of a package, and each side takes one away. */
function unusedImports({ files }) {
  return files.flatMap((file) =>
    file.imports.map(({ bound: [name] }) => {
      const calls = file.calls.filter(({ on }) => on === name);
      const mentions = /^\w+$/.test(name) ? file.text.split(new RegExp(`\\b${name}\\.`)).length - 1 : 0;
      if (calls.length !== 2 || mentions !== 2 || file.bindings.includes(name)) return [];
      if (calls[0].statement.to > calls[1].statement.from) return [];
      const [a, b] = calls.map(({ statement }) => [{ file, ...statement, text: "panic(0)" }]);
      return [() => ({ about: `${file.path} ${name}`, usedIn: file.path, a, b })];
    }),
  );
}

export const go = {
  grammarOf: (path) => (path.endsWith(".go") && !/(^|\/)vendor\//.test(path) ? "go" : undefined),
  comment: "//",
  snippets: { isolated: (statement) => ["{", statement, "}"] },
  outline: (root) => ({
    package: childrenOf(within(root, "package_clause")[0])[0]?.text,
    bindings: [
      ...root.descendantsOfType([...DECLARING, "field_declaration", "parameter_declaration"]).flatMap(namesOf),
      ...root.descendantsOfType("short_var_declaration").flatMap((node) => childrenOf(field(node, "left"))),
    ].map(({ text }) => text),
    literals: listsOf(root, "literal_value", "keyed_element", (value) => `Planted: ${value},`),
    definitions: [
      ...within(root, "function_declaration").map((node) => definitionOf(node, "function")),
      ...within(root, "method_declaration").map((node) => definitionOf(node, "method")),
    ],
    calls: root.descendantsOfType("call_expression").flatMap(callOf),
    imports: root.descendantsOfType("import_spec").map(importOf),
    types: within(root, "type_declaration").flatMap((node) => within(node, "type_spec").map(typeOf)),
  }),
  kinds: {
    method_parameter: KINDS.method_parameter,
    renamed_method: KINDS.renamed_method,
    doubled_entry: KINDS.doubled_entry,
    removed_import: KINDS.removed_import,
    function_parameter: acrossPackages(KINDS.function_parameter),
    renamed_function: acrossPackages(KINDS.renamed_function),
    duplicate_function: {
      rule: "duplicate_definition",
      targets: each(ofKind("function"), (file) => twice(file, "func plantedTwice()")),
    },
    duplicate_method: {
      rule: "duplicate_definition",
      targets: each(ofKind("method"), (file, { owner }) => twice(file, `func ${owner} plantedTwice()`)),
    },
    grown_interface: { rule: "unimplemented_member", targets: each(plainInterfaces, grownInterface) },
    unused_import: { rule: "unused_import", targets: unusedImports },
  },
};
