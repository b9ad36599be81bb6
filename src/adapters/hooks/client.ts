import type { FileEdit } from "../../model/edit.js";
import type { HookAnswer, HookCall } from "../../model/hook.js";

export type HookMoment = HookCall["moment"];
export type HookFields = Record<string, unknown>;

/** A file's text, by its absolute path; undefined when it cannot be read. */
export type ServedFileReader = (path: string) => Promise<string | undefined>;

/** The edits that a tool would make, from its input. It may throw on input of another shape. */
export type EditTool = (input: unknown, cwd: string, read: ServedFileReader) => FileEdit[] | Promise<FileEdit[]>;

/** One coding agent's program: how its hooks speak, and where it is set up. */
export interface HookClient {
  title: string;
  /** Its name for the event of each moment. */
  events: Record<HookMoment, string>;
  editTools: Record<string, EditTool>;
  /** Tools that may change files in ways that are seen only afterwards, such as the shell. */
  otherTools: string[];
  /** Who asks, and from where. */
  caller(input: HookFields, moment: HookMoment): { session_id: unknown; cwd: unknown };
  /** Whether the agent may be sent back to work. One that a hook has sent back already may not, so no stop loops. */
  mayResume(input: HookFields): boolean;
  /** The output for an answer that says something. */
  output(moment: HookMoment, answer: HookAnswer): HookFields;
  setup: ClientSetup;
}

export interface ClientSetup {
  /** Paths in a repository, and programs on `PATH`, that show that it is in use. */
  marks: string[];
  programs: string[];
  hooksFile: string;
  /** What that file needs beside `hooks`. */
  preamble?: HookFields;
  /** One item of the list under an event's name. */
  hookEntry(command: string, matcher: string | undefined): HookFields;
  mcpFile: string;
  /** What its MCP entry needs beside the command, for the service's address and token to reach it. */
  mcpExtras?: HookFields;
  /** What a person must still do in the client. */
  approval: string;
}

/** Longer than `deconflict hook` ever waits, so that the client reports no time-out. */
export const CLIENT_TIMEOUT_S = 10;
