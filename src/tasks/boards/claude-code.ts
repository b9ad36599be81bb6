import { isObject, listOf } from "../values.js";
import type { JsonBoard } from "./board.js";

export const claudeCode: JsonBoard = {
  name: "Claude Code",
  owns: ({ subject, metadata }) => subject !== undefined && isObject(metadata),
  // Its tasks have no list of files, so agents put one in the free-form metadata.
  translate({ files, metadata }) {
    const listed = listOf(Object(metadata).files).filter((file) => typeof file === "string");
    return listed.length > 0 ? { files: [...listOf(files), ...listed] } : {};
  },
};
