import { z } from "zod";
import { editsOfPatch } from "./apply-patch.js";
import { claudeCode } from "./claude-code.js";
import type { HookClient } from "./client.js";

const Patch = z.object({ command: z.string() });

/** Its hooks are shaped like Claude Code's. */
export const codex: HookClient = {
  ...claudeCode,
  title: "Codex",
  editTools: { apply_patch: (input, cwd, read) => editsOfPatch(Patch.parse(input).command, cwd, read) },
  otherTools: ["Bash"],
  // A stop takes no context; the reason of a block becomes the next prompt.
  output: (moment, answer) =>
    moment === "stop" ? { decision: "block", reason: answer.text } : claudeCode.output(moment, answer),
  setup: {
    marks: [".codex"],
    programs: ["codex"],
    hooksFile: ".codex/hooks.json",
    hookEntry: claudeCode.setup.hookEntry,
    mcpFile: ".codex/config.toml",
    mcpExtras: { env_vars: ["DECONFLICT_URL", "DECONFLICT_TOKEN_SECRET"] },
    approval: "trust the project, and the hooks under /hooks; until then they are skipped",
  },
};
