import { PREDICTION_LIMITS } from "./limits.js";
import { detached, termsOf } from "./words.js";

const LONGEST_LINE = 300;
const DEFINITIONS = [
  /^\s*(?:[a-z]+(?:\(\w+\))? )*(?:class|interface|enum|struct|trait|record|module|object|type|function\*?|def|fn|fun) (\w+)/,
  /^func (?:\([^)]*\) )?(\w+)/,
  /^(?:export |pub )?(?:const|let|var|static) (\w+)/,
  /^([A-Z][A-Z\d_]+) ?[=:]/,
  // Methods, by a modifier before them or a body after them.
  /^\s+(?:public|protected|private|internal) [^=(]*?(\w+)\(/,
  /^(?: {2}| {4}|\t)(?:async |static |get )*#?(?!(?:if|for|while|switch|catch)\b)(\w+)(?:<.*>)?\(.*\{$/,
];

export interface Contents {
  symbols: string[];
  /** The words and compound identifiers of its text, and how often it has each. */
  terms: ReadonlyMap<string, number>;
}

export function contentsOf(source: string): Contents {
  return { symbols: symbolsIn(source), terms: termsOf(source, PREDICTION_LIMITS.termsPerFile) };
}

/** The names that a source file seems to define. Parsing a whole repository would cost far more than advice is worth. */
function symbolsIn(source: string): string[] {
  const names = new Set<string>();
  for (const line of source.split(/\r?\n/)) {
    if (line.length > LONGEST_LINE) continue;
    for (const pattern of DEFINITIONS) {
      const name = pattern.exec(line)?.[1];
      if (name === undefined) continue;
      if (name.length > 2) names.add(name);
      break;
    }
    if (names.size === PREDICTION_LIMITS.symbolsPerFile) break;
  }
  return [...names].map(detached);
}
