import type { MarkdownBoard } from "./board.js";

const NUMBER = /^(?:\*\*)?(\d{1,4}(?:\.\d{1,4}){1,4}|\d{1,4}(?=\.))\.?(?:\*\*)?\s/;

export const kiro: MarkdownBoard = {
  name: "Kiro",
  listFile: "tasks.md",
  read: (page) =>
    page.checkboxes(NUMBER).map(({ line, id, status, title, details }) => ({
      line,
      task: { id, status, title, description: details },
    })),
};
