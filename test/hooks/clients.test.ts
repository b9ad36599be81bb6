import { describe, expect, test } from "vitest";
import { editsOfPatch } from "../../src/adapters/hooks/apply-patch.js";
import { callOf, HOOK_CLIENTS, hookOutput, MOMENTS, toolsAt } from "../../src/adapters/hooks/registry.js";
import { CWD, FILES, SAMPLES, TEXT } from "./samples.mjs";

const read = async (path: string) => FILES[path];

describe.each([...HOOK_CLIENTS])("%s", (name, client) => {
  const { calls, resumed, outputs, denied } = SAMPLES[name];
  const inputAt = (moment: string) => calls.find((call) => call.moment === moment).input;

  test("reads every moment and every edit tool", async () => {
    for (const { input, moment, edits } of calls) {
      const session_id = expect.stringMatching(/^s1/);
      expect(await callOf(client, input, read)).toEqual({ moment, session_id, cwd: CWD, edits });
    }
    expect([...new Set(calls.map(({ moment }) => moment))]).toEqual(MOMENTS);
    const tools = calls.filter(({ moment }) => moment === "before_edit").map(({ input }) => input.tool_name);
    expect(tools).toEqual(toolsAt(client, "before_edit"));
  });

  test("answers in the client's form, and refuses only an edit", () => {
    for (const moment of MOMENTS) {
      expect(hookOutput(client, moment, { text: "", deny: false })).toEqual({});
      expect(hookOutput(client, moment, { text: TEXT, deny: false })).toEqual(outputs[moment]);
      const refusal = moment === "before_edit" ? denied : outputs[moment];
      expect(hookOutput(client, moment, { text: TEXT, deny: true })).toEqual(refusal);
    }
    expect(JSON.stringify(outputs.before_edit)).not.toMatch(/permission|decision/i);
  });

  test("never sends an agent back twice", async () => {
    for (const fields of resumed) expect(await callOf(client, { ...inputAt("stop"), ...fields }, read)).toBeUndefined();
  });

  test("asks nothing for other events, other tools and bad input", async () => {
    const edit = inputAt("before_edit");
    const changes = [
      { hook_event_name: "Notification" },
      { tool_name: "Read" },
      { tool_name: "constructor" },
      { tool_input: null },
      { tool_input: { file_path: 1, command: "no patch" } },
      { cwd: "relative" },
      { session_id: null, conversation_id: null },
    ];
    const inputs = [null, 1, "text", [], {}, { ...inputAt("after_edit"), tool_name: "Read" }];
    for (const input of [...inputs, ...changes.map((change) => ({ ...edit, ...change }))])
      expect(await callOf(client, input, read), JSON.stringify(input)).toBeUndefined();
  });
});

test("a subagent is told apart from its parent", async () => {
  const input = { ...SAMPLES["claude-code"].calls[1].input, agent_id: "a7" };
  expect((await callOf(HOOK_CLIENTS.get("claude-code"), input, read)).session_id).toBe("s1/a7");
});

describe("apply_patch", () => {
  const FILE = "def a():\n  return 1\ndef b():\n  return 1\n";
  const edits = (body: string, text = FILE) =>
    editsOfPatch(`*** Begin Patch\n${body}\n*** End Patch`, "/r", async (path) => (path === "/r/f" ? text : undefined));

  test.each([
    ["an anchor", "@@ def b():\n-  return 1\n+  return 2", "def a():\n  return 1\ndef b():\n  return 2\n"],
    ["hunks in order", "@@\n   return 1\n+# a\n@@\n-  return 1", "def a():\n  return 1\n# a\ndef b():\n"],
    ["the end of the file", "@@\n-  return 1\n+  pass\n*** End of File", "def a():\n  return 1\ndef b():\n  pass\n"],
    ["no old lines", "@@\n+# end", `${FILE}# end\n`],
    ["other white space", "-def a():  \n+def $&():", FILE.replace("a", () => "$&")],
    ["an empty last line", "@@\n def b():\n-  return 1\n+  pass\n", "def a():\n  return 1\ndef b():\n  pass\n"],
  ])("places a hunk with %s", async (_, hunks, text) => {
    expect(await edits(`*** Update File: f\n${hunks}`)).toEqual([{ path: "/r/f", text }]);
  });

  test("a move deletes one file and writes another", async () => {
    expect(await edits("*** Update File: f\n*** Move to: d/g\n@@\n-x\n+y", "x\r\nz\r\n")).toEqual([
      { path: "/r/f", text: null },
      { path: "/r/d/g", text: "y\nz\n" },
    ]);
  });

  test("leaves out a file that it cannot read, and gives up on a hunk with no place", async () => {
    expect(await edits("*** Update File: other\n-x\n*** Delete File: f")).toEqual([{ path: "/r/f", text: null }]);
    await expect(edits("*** Update File: f\n-absent")).rejects.toThrow("does not apply");
    await expect(edits(`*** Update File: f\n${" x\n".repeat(5000)}-y`, "x\n".repeat(20_000))).rejects.toThrow(
      "too large",
    );
  });
});
