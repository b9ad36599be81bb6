import { isAbsolute } from "node:path";
import { z } from "zod";
import { FileEdit } from "../../model/edit.js";
import type { HookAnswer, HookCall } from "../../model/hook.js";
import { LIMITS } from "../../model/limits.js";
import { claudeCode } from "./claude-code.js";
import type { HookClient, HookFields, HookMoment, ServedFileReader } from "./client.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";

export const HOOK_CLIENTS: ReadonlyMap<string, HookClient> = new Map([
  ["claude-code", claudeCode],
  ["codex", codex],
  ["cursor", cursor],
  ["gemini", gemini],
]);

export const MOMENTS: HookMoment[] = ["start", "before_edit", "after_edit", "stop"];

const MOST_EDITS = 1000;

const Caller = z.object({ session_id: z.string().min(1), cwd: z.string().max(LIMITS.pathLength).refine(isAbsolute) });
const Edits = z.array(FileEdit).min(1).max(MOST_EDITS);

/** The tools whose use is that moment; undefined where it has no tool. */
export function toolsAt({ editTools, otherTools }: HookClient, moment: HookMoment): string[] | undefined {
  if (moment === "before_edit") return Object.keys(editTools);
  return moment === "after_edit" ? [...Object.keys(editTools), ...otherTools] : undefined;
}

async function readCall(client: HookClient, input: HookFields, read: ServedFileReader): Promise<HookCall | undefined> {
  const moment = MOMENTS.find((each) => client.events[each] === input.hook_event_name);
  if (!moment || (moment === "stop" && !client.mayResume(input))) return undefined;
  const tool = typeof input.tool_name === "string" ? input.tool_name : "";
  if (toolsAt(client, moment)?.includes(tool) === false) return undefined;
  const caller = Caller.parse(client.caller(input, moment));
  if (moment !== "before_edit") return { moment, ...caller, edits: [] };
  return { moment, ...caller, edits: Edits.parse(await client.editTools[tool]?.(input.tool_input, caller.cwd, read)) };
}

/** Undefined for an event or tool of no concern, and for input of another shape. */
export function callOf(client: HookClient, input: unknown, read: ServedFileReader): Promise<HookCall | undefined> {
  return readCall(client, Object(input), read).catch(() => undefined);
}

export function hookOutput(client: HookClient, moment: HookMoment, { text, deny }: HookAnswer): HookFields {
  return text === "" ? {} : client.output(moment, { text, deny: deny && moment === "before_edit" });
}
