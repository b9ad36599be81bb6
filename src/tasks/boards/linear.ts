import { statusOfWord } from "../status.js";
import type { CsvBoard } from "./board.js";

const listed = (cells: string[]) => cells.flatMap((cell) => cell.split(/[,;\n]/)).map((item) => item.trim());

export const linear: CsvBoard = {
  name: "Linear",
  headings: ["id", "title", "status"],

  read(cells) {
    const [status] = cells("status");
    // A team names its own statuses. The dates say which kind one is.
    const byDate = ["canceled", "completed", "started"].find((heading) => cells(heading).length > 0);
    return {
      id: cells("id")[0],
      title: cells("title")[0],
      description: cells("description")[0],
      status: statusOfWord(status) ? status : (byDate ?? status),
      priority: cells("priority").find((word) => word.toLowerCase() !== "no priority"),
      owner: cells("assignee")[0],
      files: listed(cells("files")),
      blocked_by: listed(cells("blockedby")),
      blocks: listed(cells("blocks")),
    };
  },
};
