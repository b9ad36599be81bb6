const NAME = "[\\p{L}\\p{Nd}_]+";
const COMMENT_OR_STRING = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|`[^`]*`?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g;
const FUNCTION = new RegExp(`(?:^|;)[ \\t]*func\\b\\s*(?:\\(([^)]{0,500})\\)\\s*)?(${NAME})[^\\n;]*`, "gmu");
const RECEIVER_TYPE = new RegExp(`(${NAME})[\\s,]*(?:\\[[^]*)?$`, "u");
const DECLARED = new RegExp(`(?:^|[;(])[ \\t]*(?:(?:type|var|const)\\s+)?(${NAME}(?:[ \\t]*,\\s*${NAME})*)`, "gmu");

/** A superset of a file's top-level names. A method is there both as `Name` and as `Type.Name`. */
export function outline(text: string): Set<string> {
  const words = new Set<string>();
  const code = text.replace(COMMENT_OR_STRING, (skipped) => (/^\/\*.*\n/.test(skipped) ? "\n" : " "));
  const rest = withoutBodies(code).replace(FUNCTION, (_all, receiver: string | undefined, name: string) => {
    words.add(name);
    if (receiver) words.add(`${RECEIVER_TYPE.exec(receiver)?.[1]}.${name}`);
    return "";
  });
  for (const [, names = ""] of rest.matchAll(DECLARED)) for (const name of names.split(",")) words.add(name.trim());
  return words;
}

function withoutBodies(code: string): string {
  let [kept, from, depth] = ["", 0, 0];
  for (const { 0: mark, index } of code.matchAll(/[{}]/g)) {
    if (mark === "{") {
      if (depth++ === 0) kept += code.slice(from, index);
    } else if (depth > 0) {
      depth--;
      from = index + 1;
    }
  }
  return depth === 0 ? kept + code.slice(from) : kept;
}
