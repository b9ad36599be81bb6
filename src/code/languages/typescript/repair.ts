/** Valid code that the grammars cannot read, and something that means the same to the reader. */
const REWRITES: [RegExp, string][] = [
  [/\bexport([ \t]+)type([ \t]*\*)/g, "export$1$2"],
  // A bare ampersand in an attribute's text.
  [/&(?<=\w=(?:"[^"\n]{0,300}|'[^'\n]{0,300})&)/g, "_"],
  // A parameter whose name is also a type's.
  [/([:=|] \(+)(string|number|boolean|object|any|symbol)(?=\) =>)/g, "$1$2: any"],
  [/\babstract async /g, "abstract "],
  [/\] \? ?:/g, "]?:"],
  [/^([ \t]*@)\(([\w.]+) as .*\)(?=\r?$)/gm, "$1$2"],
  // Variance annotations.
  [/([<,]\s*)(?:in out|in|out) (?=[A-Z]\w*(?:[,>]| extends | = ))/g, "$1"],
  // The proposed `export name from "m"`.
  [/^export ([\w$]+) from(?= ['"])/gm, "export { default as $1 } from"],
  // Flow's maybe types, exact objects, empty type arguments and `import typeof`.
  [/([:<][ \t]*)\?(?=[\w({[])/g, "$1"],
  [/(\{)\||\|(\})/g, "$1$2"],
  [/(: \w+)<>/g, "$1"],
  [/^import typeof /gm, "import type "],
];

const GENERIC_SIGNATURE = /^\s*<(?:$|(?:const )?\w+(?:,| extends | = |>\())/;
const COMMENT_OR_BLANK = /^\s*(?:$|\/\/|\/?\*)/;
const END_OF_TYPE = /[\w\])}>'"](?<!=>)$/;

/** No line is added or lost. */
export function repair(text: string): string {
  return separateSignatures(REWRITES.reduce((now, [pattern, replacement]) => now.replace(pattern, replacement), text));
}

/** Without a semicolon, a generic call signature reads as type arguments of the line before. */
function separateSignatures(text: string): string {
  let previous = "";
  const lines = text.split("\n").map((line) => {
    if (COMMENT_OR_BLANK.test(line)) return line;
    const isJoined = END_OF_TYPE.test(previous);
    previous = line.trimEnd();
    return isJoined && GENERIC_SIGNATURE.test(previous) ? line.replace("<", ";<") : line;
  });
  return lines.join("\n");
}
