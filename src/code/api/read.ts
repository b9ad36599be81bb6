import type { Node } from "web-tree-sitter";
import type { HttpFacts } from "./facts.js";
import { CALLS, isCode, isScript, MODELS, SERVES } from "./hints.js";
import { readPython } from "./python.js";
import { readScript } from "./script.js";
import { Source } from "./syntax.js";

/** Undefined for a file that has nothing to do with HTTP. */
export function readHttp(root: Node, text: string, extension: string): HttpFacts | undefined {
  if (!isCode(extension) || ![SERVES, CALLS, MODELS].some((hint) => hint.test(text))) return undefined;
  const source = new Source(root, text);
  try {
    (isScript(extension) ? readScript : readPython)(source);
  } catch (error) {
    // Names that are defined by each other must not cost the file its other facts.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  // Through JSON, since slices would keep the whole file in memory.
  return Object.values(source.facts).some((list) => list.length > 0)
    ? JSON.parse(JSON.stringify(source.facts))
    : undefined;
}
