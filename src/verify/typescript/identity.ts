import { posix } from "node:path";
import { type Complaint, linesIn } from "./complaint.js";
import { digestOf } from "./digest.js";

/** Codes between which one failure moves as the types around it change, or as a name to suggest comes and goes. */
const FAMILIES = [
  [2322, 2345, 2353, 2375, 2379, 2412, 2559, 2560, 2561, 2719, 2739, 2740, 2741, 2769, 2820],
  [2339, 2550, 2551, 2576],
  [2304, 2552, 2662, 2663],
  [2305, 2459, 2460, 2614, 2724],
  [2554, 2555, 2575],
  [2531, 2532, 2533, 18047, 18048, 18049],
];
const FAMILY = new Map(FAMILIES.flatMap((codes) => codes.map((code) => [code, codes[0]])));

const LINE_CHARS = 500;
const DECLARED = /\b(?:function|class|interface|type|enum|namespace|const|let|var)[\s*]+([\w$]+)/;
const TITLED = /^[\w$.]+\(\s*["'`]([^"'`]+)/;
const MEMBER =
  /^(?:(?:public|private|protected|static|async|override|get|set) )*(?!(?:if|for|while|switch|catch|return|await)\b)([\w$#]+)[(<](?:.*[{(])?\s*$/;

const nameOn = (line: string) => (TITLED.exec(line) ?? DECLARED.exec(line) ?? MEMBER.exec(line))?.[1];

/** ProjectLayout that a formatter or a neighbour in a list may change. */
const bare = (code: string) =>
  code
    .slice(0, LINE_CHARS)
    .replace(/[\s;,]/g, "")
    .replaceAll("'", '"');

/** For each line, the names of the declarations and tests around it and on it, going by indentation. */
function scopesOf(lines: string[]): string[] {
  const open: { indent: number; scope: string }[] = [];
  return lines.map((line) => {
    const indent = line.search(/\S/);
    const code = line.slice(indent, indent + LINE_CHARS);
    // A closing bracket may go on into a body, as after a long list of parameters.
    if (indent < 0 || /^(?:[)\]}>{*]|\/[/*])/.test(code)) return open.at(-1)?.scope ?? "";
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const name = nameOn(code);
    const scope = `${open.at(-1)?.scope ?? ""}${name ? `/${name}` : ""}`.slice(-LINE_CHARS);
    open.push({ indent, scope });
    return scope;
  });
}

/**
 * Names the failures of one file, in order. An id holds the code that fails and the names around it, but no line number,
 * no message, and no path, so it outlasts edits nearby, changed types and moved files.
 */
export class FailureIds {
  readonly #lines: string[];
  readonly #scopes: string[];
  readonly #counts = new Map<string, number>();

  constructor(content: string) {
    this.#lines = linesIn(content);
    this.#scopes = scopesOf(this.#lines);
  }

  /** A `routine` failure is one that sound work adds all the time: it is the same wherever and however often it stands. */
  next({ path, code, line, column, endColumn }: Complaint, routine: boolean): string {
    const source = this.#lines[line] ?? "";
    const what = [FAMILY.get(code) ?? code, bare(source.slice(column, endColumn))];
    if (routine) return digest(what.join("\0"));
    const key = [...what, bare(source), this.#scopes[line] || posix.basename(path)].join("\0");
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return digest(`${key}\0${count}`);
  }
}

const digest = (key: string) => digestOf(key).slice(0, 12);
