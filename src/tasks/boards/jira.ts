import { statusOfWord } from "../status.js";
import type { CsvBoard } from "./board.js";

export const jira: CsvBoard = {
  name: "Jira",
  headings: ["issuekey", "summary", "status"],

  read(cells) {
    const [[own], [category], [resolution]] = [cells("status"), cells("statuscategory"), cells("resolution")];
    // A project names its own statuses, and puts each in one of three categories.
    const status = statusOfWord(own) ? own : (category ?? own);
    const isDropped = statusOfWord(status) === "completed" && statusOfWord(resolution) === "cancelled";
    return {
      id: cells("issuekey")[0],
      title: cells("summary")[0],
      description: cells("description")[0],
      status: isDropped ? "cancelled" : status,
      priority: cells("priority")[0],
      owner: cells("assignee")[0],
      blocked_by: cells("inwardissuelink(blocks)"),
      blocks: cells("outwardissuelink(blocks)"),
    };
  },
};
