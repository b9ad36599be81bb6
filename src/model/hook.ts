import type { FileEdit } from "./edit.js";

/** What any client's hook asks. */
export interface HookCall {
  moment: "start" | "before_edit" | "after_edit" | "stop";
  session_id: string;
  /** The folder that the agent works in. */
  cwd: string;
  /** Before an edit, in order. A path is absolute, or from `cwd`. */
  edits: FileEdit[];
}

export interface HookAnswer {
  /** Empty when there is nothing to say. */
  text: string;
  /** The edit is refused, and `text` says why. Only under `hook_mode: deny`. */
  deny: boolean;
}
