import { createRequire } from "node:module";
import { Language as Grammar, Parser, type Tree } from "web-tree-sitter";
import { hintsInCode } from "./api/hints.js";
import type { Facts } from "./facts.js";
import { FactsBuilder } from "./facts-builder.js";
import { sourceKindOf } from "./languages/registry.js";
import { isYaml, parseConfig } from "./settings.js";

/** Turns a file's text into its facts; into undefined when it cannot be parsed within the limits. `keep` is given them packed, where that is done anyway. */
export type Parse = (text: string, extension: string, keep?: (packed: string) => void) => Promise<Facts | undefined>;

const PARSE_MS = 10_000;

let ready: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** A grammar is loaded when its language is first met. */
function parserFor(grammar: string): Promise<Parser> {
  const load = async () => {
    ready ??= Parser.init();
    await ready;
    const spec = grammar.endsWith(".wasm") ? grammar : `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`;
    const file = createRequire(import.meta.url).resolve(spec);
    return new Parser().setLanguage(await Grammar.load(file));
  };
  if (!parsers.has(grammar)) parsers.set(grammar, load());
  return parsers.get(grammar) as Promise<Parser>;
}

/** Parses in this thread. */
export const parseHere: Parse = async (written, extension) => {
  if (isYaml(extension)) return { ...new FactsBuilder("").finish(false), documents: parseConfig(extension, written) };
  const reader = await sourceKindOf(extension)?.language.reader();
  if (!reader) return undefined;
  const text = written.replace(/^\ufeff/, "");
  const deadline = performance.now() + PARSE_MS;
  let best: { tree: Tree; text: string; errors: number } | undefined;
  try {
    for (const [grammar, repaired] of reader.grammarsFor(extension).flatMap(
      (name) =>
        [
          [name, false],
          [name, true],
        ] as const,
    )) {
      const attempt = repaired ? reader.repair?.(text) : text;
      if (attempt === undefined || (repaired && attempt === text)) continue;
      const parser = await parserFor(grammar);
      const tree = parser.parse(attempt, null, { progressCallback: () => performance.now() > deadline });
      if (!tree) return void parser.reset();
      const errors = tree.rootNode.hasError ? 1 + tree.rootNode.descendantsOfType("ERROR").length : 0;
      const better = !best || errors < best.errors;
      (better ? best?.tree : tree)?.delete();
      if (better) best = { tree, text: attempt, errors };
      if (errors === 0) break;
    }
    if (!best) return undefined;
    const facts = new FactsBuilder(best.text);
    reader.read?.(best.tree.rootNode, facts, extension);
    const names = reader.readNames?.(best.tree.rootNode, best.text);
    const http = hintsInCode(extension, best.text).length > 0 && reader.readHttp?.(best.tree.rootNode, best.text);
    return { ...facts.finish(best.errors > 0), ...(http && { http }), ...(names && { names }) };
  } catch (error) {
    // Nesting too deep to walk is the file's fault; anything else is ours, and must not pass as a file with no facts.
    if (error instanceof RangeError) return undefined;
    throw error;
  } finally {
    best?.tree.delete();
  }
};
