import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from "yaml";
import { plainlyTooDeep } from "../../base/yaml.js";
import { type ConfigDocument, type ConfigNode, canonical, checkDepth } from "./tree.js";

/** The parser reads about this much in a second. */
const MAX_LENGTH = 1024 * 1024;

/** One node for each document. An alias stays its name and is never expanded, so no file can multiply itself. */
export function parseYaml(text: string): ConfigDocument[] {
  if (text.length > MAX_LENGTH) throw new RangeError("too long to read by key");
  if (plainlyTooDeep(text)) throw new RangeError("nested too deeply");
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, { lineCounter, uniqueKeys: false, intAsBigInt: true, prettyErrors: false });
  if (documents.some(({ errors }) => errors.length > 0)) throw new SyntaxError("not YAML");
  const lineOf = (node: unknown) => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;

  const convert = (node: unknown, line: number, depth: number): ConfigNode => {
    checkDepth(depth);
    if (isSeq(node))
      return { kind: "list", line, items: node.items.map((item) => convert(item, lineOf(item), depth + 1)) };
    if (!isMap(node)) return { kind: "scalar", line, value: scalarOf(node) };
    const entries = node.items.map(({ key, value }): [string, ConfigNode] => {
      // This is how a template's `{{ name }}` parses.
      if (!isScalar(key)) throw new SyntaxError("a key is not plain");
      return [key.source ?? String(key.value), convert(value, lineOf(key), depth + 1)];
    });
    return { kind: "map", line, entries };
  };
  const mayHaveAliases = text.includes("*");
  return documents
    .filter(({ contents }) => contents && !(isScalar(contents) && contents.value === null))
    .map((document) => ({
      ...convert(document.contents, lineOf(document.contents), 0),
      lacksAnchor: mayHaveAliases && lacksAnchor(document),
    }));
}

function lacksAnchor(document: Document): boolean {
  const anchors = new Set<string | undefined>();
  let lacks = false;
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) lacks ||= !anchors.has(node.source);
      else anchors.add(node.anchor);
    },
  });
  return lacks;
}

function scalarOf(node: unknown): string {
  if (isAlias(node)) return `*${node.source}`;
  if (!isScalar(node)) return "null";
  return (node.tag?.startsWith("!") ? `${node.tag} ` : "") + canonical(node.value);
}
