import { listOf } from "../values.js";
import type { MarkdownBoard } from "./board.js";

const SECTION_MARK = /<!-- [A-Z_:]{1,60} -->/g;

/** Backlog.md takes `task-07`, `TASK-7` and `7` for one id, and a project may change its prefix. */
const numberOf = (id: unknown) =>
  String(id)
    .replace(/^[a-z]+-/i, "")
    .replace(/\b0+(?=\d)/g, "");

export const backlog: MarkdownBoard = {
  name: "Backlog.md",

  read(page) {
    const { front } = page;
    if (!front.has("id") || !front.has("status")) return [];
    const task = {
      id: front.text("id"),
      title: front.text("title"),
      status: front.text("status"),
      priority: front.text("priority"),
      owner: front.list("assignee")[0]?.replace(/^@/, ""),
      blocked_by: front.list("dependencies"),
      files: [...front.list("modified_files"), ...front.list("files")],
      description: (page.section("Description") ?? page.body).replace(SECTION_MARK, ""),
    };
    return [{ line: 1, task }];
  },

  link(tasks) {
    const ids = new Map(tasks.map(({ task: { id } }) => [String(id).toLowerCase(), id]));
    const numbers = new Map(tasks.map(({ task: { id } }) => [numberOf(id), id]));
    const idOf = (typed: unknown) => ids.get(String(typed).toLowerCase()) ?? numbers.get(numberOf(typed)) ?? typed;
    return tasks.map(({ task }) => ({ ...task, blocked_by: listOf(task.blocked_by).map(idOf) }));
  },
};
