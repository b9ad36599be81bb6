import { posix } from "node:path";
import { childrenOf, spanOf, statementAround } from "./corpus.mjs";
import { KINDS } from "./kinds.mjs";

/*
 * Makes a planter from a language's syntax:
 *
 *   types, functions  the node types that define them; `nameOf(node)` and `listOf(node)` give the name and the parameters
 *   prototypes        the node types that declare a function again
 *   isConstructor     (name, class name, node)
 *   calls             by node type, a function that gives {name, on?, list?}
 *   optional, spread  match the text of a parameter that may be left out, and of an argument that is not one by position
 *   parameter, member the text of a required parameter, and of a method that returns a value
 *   namespace         {declaration, imports(namespace, name), user(namespace, name)}, where imports decide what is seen
 */

const isInside = (node, types) =>
  node.parent !== null && (types.includes(node.parent.type) || isInside(node.parent, types));

function parametersOf(syntax, node) {
  const list = syntax.listOf(node);
  if (!list?.text.startsWith("(") || list.hasError || /^\((void\)|this )|\.\.\.|\b(params|vararg) /.test(list.text))
    return undefined;
  const all = childrenOf(list).filter(({ type }) => type.includes("parameter") || type === "identifier");
  const isOptional = (each) => syntax.optional.test(each.text) || each.nextSibling?.type === "=";
  const text = all.length > 0 ? `${syntax.parameter}, ` : syntax.parameter;
  return { at: list.startIndex + 1, required: all.filter((each) => !isOptional(each)).length, text };
}

function outlineOf(syntax, root) {
  const named = (types) => root.descendantsOfType(types).filter((node) => node.isNamed && syntax.nameOf(node));
  const entry = (node, kind, parameters) => ({
    name: syntax.nameOf(node).text,
    kind,
    ...spanOf(node),
    block: node.parent.id,
    parameters,
  });
  const functions = named(syntax.functions);
  const types = named(syntax.types).map((node) => {
    const own = functions.filter(({ parent }) => parent.parent?.id === node.id);
    const built = own.filter((each) => syntax.isConstructor?.(syntax.nameOf(each).text, syntax.nameOf(node).text));
    const makers = [...built, ...(syntax.listOf(node) ? [node] : [])];
    return { node, own, built, parameters: makers.length === 1 ? parametersOf(syntax, makers[0]) : undefined };
  });
  const constructors = new Set(types.flatMap(({ built }) => built));
  const isMethod = (node) => isInside(node, syntax.types) || syntax.nameOf(node).parent.type === "qualified_identifier";
  const definitions = [
    ...types.map(({ node, parameters }) => entry(node, "class", parameters)),
    ...functions
      .filter((node) => !constructors.has(node) && !isInside(node, syntax.functions))
      .map((node) => entry(node, isMethod(node) ? "method" : "function", parametersOf(syntax, node))),
  ];
  const calls = root.descendantsOfType(Object.keys(syntax.calls)).flatMap((node) => {
    const { name, on, list } = syntax.calls[node.type](node);
    const statement = statementAround(node, syntax.statements, syntax.blocks);
    if (!name || !statement) return [];
    const given = childrenOf(list);
    const positional = given.some(({ text }) => syntax.spread.test(text)) ? undefined : given.length;
    return { name: name.text, at: name.startIndex, on: on?.text, positional, statement };
  });
  // An override may answer to a library's name, which cannot be changed.
  const overrides = functions
    .filter(({ text }) => /^[^{]*\boverride\b/.test(text))
    .map((node) => syntax.nameOf(node).text);
  return {
    bindings: [...definitions.map(({ name }) => name), ...overrides],
    definitions,
    prototypes: named(syntax.prototypes ?? []).map((node) => entry(node, "function", parametersOf(syntax, node))),
    calls,
    // A name that only one definition has is taken to be in reach wherever it is called.
    imports: [{ names: calls.map(({ name }) => name), bound: [] }],
    types: types.map(({ own }) => ({ members: own.map(({ startIndex }) => startIndex) })),
  };
}

/** Side A gives the new parameter to the function's prototypes too. */
function withPrototypes({ rule, targets }) {
  const extended = ({ files }, plant) => {
    const [{ file, from }] = plant.a;
    const { name } = file.definitions.find(({ parameters }) => parameters?.at === from);
    const prototypes = files.flatMap((each) =>
      each.prototypes.filter((one) => one.name === name).map((one) => [each, one.parameters]),
    );
    if (prototypes.some(([, parameters]) => !parameters)) return undefined;
    return { ...plant, a: [...plant.a, ...prototypes.map(([each, { at, text }]) => ({ file: each, from: at, text }))] };
  };
  const extending = (corpus) => (make) => () => {
    const plant = make();
    return plant && extended(corpus, plant);
  };
  return { rule, targets: (corpus) => targets(corpus).map((plants) => plants.map(extending(corpus))) };
}

/** Side A moves a file's only class to a new namespace and imports it where it is used. Side B adds a user of the old one. */
function movedClasses({ declaration, imports, user }) {
  const plantOf = (files, file, name, found) => () => {
    const users = files.filter((each) => each !== file && new RegExp(`\\b${name}\\b`).test(each.text));
    const edits = users.map((each) => {
      const old = each.text.indexOf(imports(found[1], name));
      const text = imports("Planted", name);
      if (old >= 0 && text.includes(name))
        return { file: each, from: old, to: old + imports(found[1], name).length, text };
      const own = declaration.exec(each.text);
      return {
        file: each,
        from: own && text.includes(name) ? own.index + own[0].length : (own?.index ?? 0),
        text: `\n${text}\n`,
      };
    });
    const from = found.index + found[0].lastIndexOf(found[1]);
    const path = posix.join(posix.dirname(file.path), `PlantedUser${posix.extname(file.path)}`);
    const a = [{ file, from, to: from + found[1].length, text: "Planted" }, ...edits];
    return { about: `${name} leaves ${found[1]}`, usedIn: path, a, b: [{ path, text: user(found[1], name) }] };
  };
  return ({ files, isUnique }) =>
    files.map((file) => {
      const [only, ...others] = file.definitions.filter(({ kind }) => kind !== "method");
      const found = declaration.exec(file.text);
      const isTarget = found && only?.kind === "class" && others.length === 0 && isUnique(only.name);
      return isTarget ? [plantOf(files, file, only.name, found)] : [];
    });
}

/** Both sides add to the block that holds a file's first definition. */
function inOneBlock({ rule, targets }) {
  const narrowed = (file) => {
    const ordered = file.definitions.toSorted((x, y) => x.from - y.from);
    return { ...file, definitions: ordered.filter(({ block }) => block === ordered[0].block) };
  };
  return { rule, targets: (corpus) => targets({ ...corpus, files: corpus.files.map(narrowed) }) };
}

function kindOf(name) {
  if (name === "duplicate_function") return inOneBlock(KINDS[name]);
  return name.endsWith("parameter") ? withPrototypes(KINDS[name]) : KINDS[name];
}

export function planterOf(syntax) {
  const kinds = syntax.kinds.map((kind) => [kind, kindOf(kind)]);
  if (syntax.namespace)
    kinds.push(["moved_class", { rule: "missing_symbol", targets: movedClasses(syntax.namespace) }]);
  const member = (value) => [syntax.member(value)];
  return {
    grammarOf: (path) => (syntax.files.test(path) ? syntax.grammar : undefined),
    comment: syntax.comment ?? "//",
    snippets: { isolated: (statement) => [statement], function: member, method: member },
    outline: (root) => outlineOf(syntax, root),
    kinds: Object.fromEntries(kinds),
  };
}

export const CLASS_KINDS = [
  "method_parameter",
  "constructor_parameter",
  "renamed_method",
  "renamed_class",
  "duplicate_method",
];
export const FUNCTION_KINDS = ["function_parameter", "renamed_function", "duplicate_function"];
