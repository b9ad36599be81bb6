// What each client sends, and what it is answered. scripts/check-hook-clients.mjs checks these against the clients' own
// packages. `shape` names the published type of `tool_input`.

export const CWD = "/srv/app";
export const TEXT = "agent/b changes the same lines";
export const FILES = { [`${CWD}/a.txt`]: "one\ntwo\n" };

const path = `${CWD}/a.txt`;
const change = { old_string: "one", new_string: "1" };
const replaced = { path, old_text: "one", new_text: "1" };
const written = { file_path: path, content: "1\n" };
const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: TEXT } });
const denied = {
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: TEXT },
};

/** `events` gives each moment's own fields, and `tools` the tool's name, its input, the edits and the type. */
function samplesOf(common, events, tools, shell) {
  const at = (moment, more) => ({ moment, input: { ...common, ...events[moment], ...more }, edits: [] });
  return [
    at("start"),
    ...tools.flatMap(([tool_name, tool_input, edits, shape]) => [
      { ...at("before_edit", { tool_name, tool_input }), edits, shape },
      at("after_edit", { tool_name, tool_input }),
    ]),
    at("after_edit", { tool_name: shell, tool_input: { command: "make format" } }),
    at("stop"),
  ];
}

const PATCH = `*** Begin Patch
*** Update File: a.txt
@@
-one
+1
 two
*** Add File: b.txt
+new
*** Delete File: c.txt
*** End Patch
`;

export const SAMPLES = {
  "claude-code": {
    calls: samplesOf(
      { session_id: "s1", transcript_path: "/tmp/s1.jsonl", cwd: CWD, permission_mode: "default" },
      {
        start: { hook_event_name: "SessionStart", source: "startup" },
        before_edit: { hook_event_name: "PreToolUse", tool_use_id: "t1" },
        after_edit: { hook_event_name: "PostToolUse", tool_use_id: "t1", tool_response: {} },
        stop: { hook_event_name: "Stop", stop_hook_active: false },
      },
      [
        [
          "Edit",
          { file_path: path, ...change, replace_all: true },
          [{ ...replaced, replace_all: true }],
          "FileEditInput",
        ],
        ["MultiEdit", { file_path: path, edits: [change, change] }, [replaced, replaced]],
        ["Write", written, [{ path, text: "1\n" }], "FileWriteInput"],
      ],
      "Bash",
    ),
    resumed: [{ stop_hook_active: true }],
    outputs: {
      start: context("SessionStart"),
      before_edit: context("PreToolUse"),
      after_edit: context("PostToolUse"),
      stop: context("Stop"),
    },
    denied,
  },
  codex: {
    calls: samplesOf(
      { session_id: "s1", transcript_path: null, cwd: CWD, model: "m", permission_mode: "default" },
      {
        start: { hook_event_name: "SessionStart", source: "startup" },
        before_edit: { hook_event_name: "PreToolUse", turn_id: "u1", tool_use_id: "t1" },
        after_edit: { hook_event_name: "PostToolUse", turn_id: "u1", tool_use_id: "t1", tool_response: "" },
        stop: { hook_event_name: "Stop", turn_id: "u1", stop_hook_active: false, last_assistant_message: null },
      },
      [
        [
          "apply_patch",
          { command: PATCH },
          [
            { path, text: "1\ntwo\n" },
            { path: `${CWD}/b.txt`, text: "new\n" },
            { path: `${CWD}/c.txt`, text: null },
          ],
        ],
      ],
      "Bash",
    ),
    resumed: [{ stop_hook_active: true }],
    outputs: {
      start: context("SessionStart"),
      before_edit: context("PreToolUse"),
      after_edit: context("PostToolUse"),
      stop: { decision: "block", reason: TEXT },
    },
    denied,
  },
  cursor: {
    calls: samplesOf(
      { conversation_id: "s1", generation_id: "g1", model: "m", cursor_version: "3.0.0", workspace_roots: [CWD] },
      {
        start: { hook_event_name: "sessionStart" },
        before_edit: { hook_event_name: "preToolUse", tool_use_id: "t1" },
        after_edit: { hook_event_name: "postToolUse", tool_use_id: "t1", tool_output: "{}", cwd: "" },
        stop: { hook_event_name: "stop", status: "completed", loop_count: 0 },
      },
      [
        ["Write", written, [{ path, text: "1\n" }]],
        ["Delete", { file_path: path }, [{ path, text: null }]],
      ],
      "Shell",
    ),
    resumed: [{ loop_count: 1 }, { status: "aborted" }],
    outputs: {
      start: { additional_context: TEXT },
      before_edit: { additional_context: TEXT },
      after_edit: { additional_context: TEXT },
      stop: { followup_message: TEXT },
    },
    denied: { permission: "deny", user_message: TEXT, agent_message: TEXT },
  },
  gemini: {
    calls: samplesOf(
      { session_id: "s1", transcript_path: "/tmp/s1.json", cwd: CWD, timestamp: "2026-01-01T00:00:00Z" },
      {
        start: { hook_event_name: "SessionStart", source: "startup" },
        before_edit: { hook_event_name: "BeforeTool" },
        after_edit: { hook_event_name: "AfterTool", tool_response: {} },
        stop: { hook_event_name: "AfterAgent", prompt: "go", prompt_response: "done", stop_hook_active: false },
      },
      [
        [
          "replace",
          { file_path: path, ...change, allow_multiple: true },
          [{ ...replaced, replace_all: true }],
          "EditToolParams",
        ],
        ["write_file", written, [{ path, text: "1\n" }], "WriteFileToolParams"],
      ],
      "run_shell_command",
    ),
    resumed: [{ stop_hook_active: true }],
    outputs: {
      start: context("SessionStart"),
      before_edit: { systemMessage: TEXT },
      after_edit: context("AfterTool"),
      stop: { decision: "deny", reason: TEXT },
    },
    denied: { decision: "deny", reason: TEXT },
  },
};
