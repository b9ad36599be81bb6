import type { MarkdownBoard } from "./board.js";
import { BOARD_LIMITS, overLimit } from "./limits.js";

const ID = /^(?:\*\*|\[)?(T\d{1,5}[a-z]?(?:\.\d{1,3})?)(?![\w-])(?:\*\*|\])?:?/;
const LEADING_TAGS = /^(?:\[[\w ,-]{1,20}\] ?){1,8}/;
const AWAITED = /\b(?:depends on|dependencies|blocked by)[*: ]{1,5}((?:T\d{1,5}[a-z]?|[ ,&–-]|and|through){1,200})/gi;
const ID_OR_RANGE = /(T\d+[a-z]?)(?: ?(?:[-–]|through) ?(T\d+[a-z]?))?/g;
const FILE = /^(?![/~@]|\.\.\/)[\p{L}\p{N}_.@$+*/[\]()-]+\/[\p{L}\p{N}_.@$+*[\]-]*\.[a-z][a-z\d]{0,9}$/u;
const LONGEST_WORD = 300;
/** What a task only reads: a path after one of these words, and the feature's own documents. */
const CITES = /^\(?(?:per|see|from|following|using|like|against|matching)$/i;
const DOCUMENT = /^(?:specs|contracts|\.specify)\//;

/** The format has each task name the exact files that it changes. */
function filesIn(title: string): string[] {
  const words = title.split(/[\s`,;:"'，、：（）。]+/);
  return words.flatMap((word, index) => {
    if (word.length > LONGEST_WORD || !word.includes("/")) return [];
    const path = word.replace(/^(?:\*\*(?!\/)|\()+|(?<![.)*])[.)*]+$/g, "");
    return FILE.test(path) && !DOCUMENT.test(path) && !CITES.test(words[index - 1] ?? "") ? [path] : [];
  });
}

export const specKit: MarkdownBoard = {
  name: "spec-kit",
  listFile: "tasks.md",

  read(page) {
    const boxes = page.checkboxes(ID);
    const ids = boxes.map(({ id }) => id);
    const positions = new Map(ids.map((id, index) => [id, index]));
    const { markdownDependencies: limit } = BOARD_LIMITS;
    let count = 0;
    const range = ([, first = "", last = first]: string[]) => {
      const [from = Number.NaN, to = Number.NaN] = [positions.get(first), positions.get(last)];
      const awaited = from <= to ? ids.slice(from, to + 1) : [first, last];
      count += awaited.length;
      if (count > limit) throw overLimit("the Markdown", limit, "dependencies");
      return awaited;
    };
    return boxes.map(({ line, id, status, title, details }) => {
      const lists = [...`${title}\n${details}`.matchAll(AWAITED)].map(([, list]) => list);
      const ranges = [...lists.join(";").matchAll(ID_OR_RANGE)];
      const blocked_by = [...new Set(ranges.flatMap(range))].filter((other) => other !== id);
      const task = { id, status, title: title.replace(LEADING_TAGS, ""), description: details, blocked_by };
      return { line, task: { ...task, files: filesIn(title) } };
    });
  },
};
