import { CLIENT_TIMEOUT_S, type HookClient } from "./client.js";
import { deleteWhole, writeWhole } from "./edit-tools.js";

export const cursor: HookClient = {
  title: "Cursor",
  events: { start: "sessionStart", before_edit: "preToolUse", after_edit: "postToolUse", stop: "stop" },
  // Every edit reaches a hook as a write of the whole file.
  editTools: { Write: writeWhole, Delete: deleteWhole },
  otherTools: ["Shell"],
  // Only some tools have a `cwd`, and it may be empty.
  caller: ({ conversation_id, session_id, cwd, workspace_roots }) => ({
    session_id: conversation_id || session_id,
    cwd: cwd || (Array.isArray(workspace_roots) ? workspace_roots[0] : undefined),
  }),
  mayResume: ({ status = "completed", loop_count }) => status === "completed" && !loop_count,
  output(moment, { text, deny }) {
    if (deny) return { permission: "deny", user_message: text, agent_message: text };
    return moment === "stop" ? { followup_message: text } : { additional_context: text };
  },
  setup: {
    marks: [".cursor", ".cursorrules"],
    programs: ["cursor", "cursor-agent"],
    hooksFile: ".cursor/hooks.json",
    preamble: { version: 1 },
    hookEntry: (command, matcher) => ({ command, matcher, timeout: CLIENT_TIMEOUT_S }),
    mcpFile: ".cursor/mcp.json",
    approval: "trust the workspace, and turn the MCP server on",
  },
};
