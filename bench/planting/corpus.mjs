import { createRequire } from "node:module";
import { Language, Parser } from "web-tree-sitter";
import { git, gitOutput } from "../support/git.mjs";

/*
 * Targets are found by names and syntax alone, with none of the service's code, so that the service cannot grade itself.
 * A planter knows one language. It has `grammarOf(path)`, `comment`, `snippets`, and `outline(root)`, which gives:
 *
 *   bindings     every name that the file defines or assigns, once for each time; imports are not among them
 *   definitions  {name, kind: function | method | class, from, to, parameters?: {at, required, text}}
 *                `text`, inserted `at`, adds a required first parameter. A class has its constructor's
 *   calls        {name, at, on?, positional?, statement: {from, to}}
 *                `on` is the receiver's text; `positional` is absent when arguments are spread
 *   imports      {module, names, bound, from, to}; `module` is the last part of the path; `bound` are the local names
 *   types        {name, nameAt, from, to, members: [offset], contract?: {required, member}, implemented: [name], has}
 *   literals, enums   optional; what `listsOf` gives
 *
 * Offsets count characters of the file read as Latin-1.
 */

export const spanOf = (node) => ({ from: node.startIndex, to: node.endIndex });

export const field = (node, name) => node?.childForFieldName(name) ?? undefined;

export const childrenOf = (node) => (node?.namedChildren ?? []).filter(({ type }) => type !== "comment");

const MAX_STATEMENT_LINES = 12;

/** The statement around `node`, if it is short, of one of these `types`, and directly in one of these `blocks`. */
export function statementAround(node, types, blocks) {
  let statement = node;
  while (statement.parent && !blocks.includes(statement.parent.type)) statement = statement.parent;
  const short = statement.endPosition.row - statement.startPosition.row < MAX_STATEMENT_LINES;
  return short && types.includes(statement.type) ? spanOf(statement) : undefined;
}

function readFiles(repo, planter) {
  const entries = [...gitOutput(repo, ["ls-tree", "-r", "-z", "HEAD"]).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].filter(
    ([, mode, , path]) => mode.startsWith("100") && (planter.reads ?? planter.grammarOf)(path),
  );
  const output = gitOutput(repo, ["cat-file", "--batch"], entries.map(([, , blob]) => `${blob}\n`).join(""));
  let end = -1;
  return entries.map(([, mode, , path]) => {
    const start = output.indexOf("\n", end + 1) + 1;
    end = start + Number(output.slice(end + 1, start).split(" ")[2]);
    return { path, mode, text: output.slice(start, end) };
  });
}

async function parsersFor(grammars) {
  await Parser.init();
  const parsers = new Map();
  for (const grammar of new Set(grammars)) {
    const spec = grammar.endsWith(".wasm") ? grammar : `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`;
    const file = createRequire(import.meta.url).resolve(spec);
    parsers.set(grammar, new Parser().setLanguage(await Language.load(file)));
  }
  return parsers;
}

/** The files of one language at `HEAD`, each with its outline. */
export async function readCorpus(repo, planter) {
  const sources = readFiles(repo, planter);
  if (planter.reads) return { head: git(repo, ["rev-parse", "HEAD"]), planter, files: sources };
  const parsers = await parsersFor(sources.map(({ path }) => planter.grammarOf(path)));
  const files = sources.map((source) => {
    const tree = parsers.get(planter.grammarOf(source.path)).parse(source.text);
    const outline = planter.outline(tree.rootNode);
    tree.delete();
    return { ...source, ...outline };
  });
  const counts = new Map();
  for (const name of files.flatMap(({ bindings }) => bindings)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return { head: git(repo, ["rev-parse", "HEAD"]), planter, files, isUnique: (name) => counts.get(name) === 1 };
}
