import type { Token } from "markdown-it";
import { FrontMatter } from "./front-matter.js";
import { BOARD_LIMITS, matchesOver, overLimit } from "./limits.js";
import { markdownParser } from "./parsers.js";

/** A list item with a check box and an id. */
export interface Checkbox {
  line: number;
  id: string;
  status: string;
  /** The rest of its first paragraph, on one line. */
  title: string;
  /** What follows in the item, up to the next task. */
  details: string;
}

/** Kiro marks an optional task with a star after the box. */
const BOX = /^\[([^\]]?)\](?:\\?\*)?\s+/;
const STATUS_OF_MARK = new Map([
  ["x", "completed"],
  ["-", "in_progress"],
  ["/", "in_progress"],
]);

/** One Markdown file. Text in code blocks and comments is never taken for a task or a heading. */
export class MarkdownPage {
  readonly front: FrontMatter;
  readonly body: string;
  readonly #lines: string[];
  readonly #frontLines: number;
  #tokens: Token[] | undefined;

  /** `name` is that of its file, where there is one. */
  constructor(
    text: string,
    readonly name = "",
  ) {
    const { markdownChars, markdownLines } = BOARD_LIMITS;
    if (text.length > markdownChars) throw overLimit("the Markdown", markdownChars, "characters");
    if (matchesOver(text, /\r\n?|\n/g, markdownLines)) throw overLimit("the Markdown", markdownLines, "lines");
    const lines = text.replaceAll("\u00a0", " ").split(/\r\n?|\n/);
    const start = lines.findIndex((line) => line.trim() !== "");
    const isRule = (line = "") => line.trimEnd() === "---";
    const end = isRule(lines[start]) ? lines.findIndex((line, index) => index > start && isRule(line)) : -1;
    this.front = new FrontMatter(end < 0 ? [] : lines.slice(start + 1, end));
    this.#frontLines = end + 1;
    this.#lines = lines.slice(end + 1);
    this.body = this.#lines.join("\n");
  }

  /** The text under a heading, up to the next heading that is not below it. */
  section(title: string): string | undefined {
    const tokens = this.#parse();
    const headings = tokens.flatMap(({ type, tag, map }, index) =>
      type === "heading_open" && map ? [{ tag, map, text: tokens[index + 1]?.content.toLowerCase() }] : [],
    );
    const own = headings.find(({ text }) => text === title.toLowerCase());
    const next = own && headings.find(({ tag, map }) => map[0] > own.map[0] && tag <= own.tag);
    return own && this.#lines.slice(own.map[1], next?.map[0]).join("\n");
  }

  /** The check boxes whose text starts with `idPattern`, of which the first group is the id. */
  checkboxes(idPattern: RegExp): Checkbox[] {
    const tokens = this.#parse();
    const found = tokens.flatMap(({ type, map }, index) => {
      const paragraph = tokens[index + 2];
      if (type !== "list_item_open" || !map || paragraph?.type !== "inline" || !paragraph.map) return [];
      const [box, mark = ""] = BOX.exec(paragraph.content) ?? [];
      const text = box ? paragraph.content.slice(box.length) : "";
      const [label, id] = idPattern.exec(text) ?? [];
      return label && id ? [{ map, id, mark, title: text.slice(label.length), detailsFrom: paragraph.map[1] }] : [];
    });
    return found.map(({ map: [start, end], id, mark, title, detailsFrom }, index) => ({
      line: this.#frontLines + start + 1,
      id,
      status: STATUS_OF_MARK.get(mark.toLowerCase()) ?? "pending",
      title: title.replace(/\s+/g, " ").trim(),
      details: this.#lines
        .slice(detailsFrom, Math.min(end, found[index + 1]?.map[0] ?? end))
        .map((line) => line.trim())
        .join("\n"),
    }));
  }

  #parse(): Token[] {
    this.#tokens ??= markdownParser().parse(this.body, {});
    return this.#tokens;
  }
}
