import { CLIENT_TIMEOUT_S, type HookClient } from "./client.js";
import { replaceSeveral, replaceText, writeWhole } from "./edit-tools.js";

const events = { start: "SessionStart", before_edit: "PreToolUse", after_edit: "PostToolUse", stop: "Stop" };

export const claudeCode: HookClient = {
  title: "Claude Code",
  events,
  editTools: { Edit: replaceText, MultiEdit: replaceSeveral, Write: writeWhole },
  otherTools: ["Bash", "NotebookEdit"],
  // A subagent has its parent's session, and none of its context.
  caller: ({ session_id, agent_id, cwd }) => ({
    session_id:
      typeof session_id === "string" && typeof agent_id === "string" ? `${session_id}/${agent_id}` : session_id,
    cwd,
  }),
  mayResume: ({ stop_hook_active }) => !stop_hook_active,
  output: (moment, { text, deny }) => ({
    hookSpecificOutput: {
      hookEventName: events[moment],
      ...(deny ? { permissionDecision: "deny", permissionDecisionReason: text } : { additionalContext: text }),
    },
  }),
  setup: {
    marks: [".claude", "CLAUDE.md"],
    programs: ["claude"],
    hooksFile: ".claude/settings.json",
    hookEntry: (command, matcher) => ({ matcher, hooks: [{ type: "command", command, timeout: CLIENT_TIMEOUT_S }] }),
    mcpFile: ".mcp.json",
    approval: "start a new session, and approve the MCP server when asked",
  },
};
