import sax from "sax";
import { sourceKindOf } from "../languages/registry.js";
import { isSchemaFile, schemaParses } from "../schemas/syntax.js";
import { type ConfigDocument, isConfig, isYaml, parseConfig, parseTomlWithRepeats } from "../settings.js";
import { isComment } from "../text/code.js";
import { tokenize } from "../text/tokens.js";

/** One way to read a kind of file. A key that stands twice is another rule's, and passes here. `documents` are those of YAML. */
type SyntaxCheck = (text: string, path: string, documents?: ConfigDocument[]) => boolean;

const XML = /\.(xml|svg|xsd|xslt?|xaml|plist|resx|props|targets|(cs|fs|vb|vcx)proj)$/i;

const passes =
  (read: (text: string) => unknown): SyntaxCheck =>
  (text) => {
    try {
      return read(text) !== false;
    } catch {
      return false;
    }
  };

const isWellFormed = passes((text) => {
  const parser = sax.parser(true);
  parser.onerror = (error) => {
    throw error;
  };
  parser.write(text).close();
});

const isReadByKey: SyntaxCheck = (text, path) => parseConfig(path, text) !== undefined;

const hasDocuments: SyntaxCheck = (_text, _path, documents) => documents !== undefined;

const hasItsAnchors: SyntaxCheck = (_text, _path, documents) => documents?.every((each) => !each.lacksAnchor) ?? false;

/** A grammar that recovers from errors takes an empty block, or a stray indent, without a word. */
const isIndentedSoundly: SyntaxCheck = (text, path) => {
  const depths = [0];
  let previous = "";
  for (const token of tokenize(path, text.replaceAll("\r\n", "\n")).tokens.filter((each) => !isComment(each))) {
    if (token.startsWith("\n")) {
      const depth = token.length - 1;
      if ((previous === ":") !== depth > (depths.at(-1) as number)) return false;
      if (previous === ":") depths.push(depth);
      while (depth < (depths.at(-1) as number)) depths.pop();
      if (depth !== depths.at(-1)) return false;
    }
    previous = token;
  }
  return previous !== ":";
};

/** The checks of a file's text, besides its language's grammar. A project may hold its JSON to either of two. */
export function syntaxChecksOf(path: string): SyntaxCheck[] {
  if (XML.test(path)) return [isWellFormed];
  if (isSchemaFile(path)) return [(text) => schemaParses(path, text) === true];
  if (isYaml(path)) return [hasDocuments, hasItsAnchors];
  if (/\.toml$/i.test(path)) return [(text) => isReadByKey(text, path) || passes(parseTomlWithRepeats)(text, path)];
  if (/\.json$/i.test(path) && !/(^|\/)([jt]sconfig[^/]*|\.vscode\/[^/]*|devcontainer|\.eslintrc)\.json$/.test(path))
    return [isReadByKey, passes(JSON.parse)];
  if (isConfig(path) && !path.endsWith(".lock")) return [isReadByKey];
  const lexicon = sourceKindOf(path)?.language.lexicon;
  return lexicon?.indented && lexicon.breaks === "statements" ? [isIndentedSoundly] : [];
}
