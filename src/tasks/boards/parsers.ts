import { createRequire } from "node:module";
import type MarkdownIt from "markdown-it";
import { BOARD_LIMITS, overLimit } from "./limits.js";

// Most runs read only JSON, so each parser is loaded when it is first needed.
const load = createRequire(import.meta.url);

export const csvParser = (): typeof import("csv-parse/sync") => load("csv-parse/sync");
export const yamlParser = (): typeof import("yaml") => load("yaml");

let markdown: MarkdownIt | undefined;

/** Finds blocks only. Inline markup says nothing about tasks, and is where parsing can take long. */
export function markdownParser(): MarkdownIt {
  if (markdown) return markdown;
  const Parser: typeof MarkdownIt = load("markdown-it");
  const { markdownListDepth, markdownTokens } = BOARD_LIMITS;
  // A list and its item are a level each. At its own limit, the parser would drop the rest without a word.
  const deepest = 2 * markdownListDepth;
  markdown = new Parser("zero", { html: true, ...{ maxNesting: 2 * deepest } });
  markdown.enable(["code", "fence", "heading", "hr", "html_block", "list"]).disable(["inline", "text_join"]);
  markdown.block.ruler.before("code", "limits", ({ level, tokens }) => {
    if (level > deepest) throw overLimit("the Markdown", markdownListDepth, "lists within one another");
    if (tokens.length > markdownTokens) throw overLimit("the Markdown", markdownTokens, "elements");
    return false;
  });
  return markdown;
}
