import { CLIENT_TIMEOUT_S, type HookClient } from "./client.js";
import { replaceText, writeWhole } from "./edit-tools.js";

const events = { start: "SessionStart", before_edit: "BeforeTool", after_edit: "AfterTool", stop: "AfterAgent" };

export const gemini: HookClient = {
  title: "Gemini CLI",
  events,
  editTools: { replace: replaceText, write_file: writeWhole },
  otherTools: ["run_shell_command"],
  // Before a tool, only the person can be told. As a listener of their own, they leave it news to the agent afterwards.
  caller: ({ session_id, cwd }, moment) => ({
    session_id: typeof session_id === "string" && moment === "before_edit" ? `${session_id}/person` : session_id,
    cwd,
  }),
  mayResume: ({ stop_hook_active }) => !stop_hook_active,
  output(moment, { text, deny }) {
    // After the agent's turn, the reason of a denial becomes its next prompt.
    if (deny || moment === "stop") return { decision: "deny", reason: text };
    if (moment === "before_edit") return { systemMessage: text };
    return { hookSpecificOutput: { hookEventName: events[moment], additionalContext: text } };
  },
  setup: {
    marks: [".gemini", "GEMINI.md"],
    programs: ["gemini"],
    hooksFile: ".gemini/settings.json",
    hookEntry: (command, matcher) => ({
      matcher,
      hooks: [{ name: "deconflict", type: "command", command, timeout: CLIENT_TIMEOUT_S * 1000 }],
    }),
    mcpFile: ".gemini/settings.json",
    // It hides variables with such names from a server that does not list them.
    mcpExtras: { env: { DECONFLICT_TOKEN_SECRET: "$DECONFLICT_TOKEN_SECRET" } },
    approval: "trust the folder, and start a new session",
  },
};
