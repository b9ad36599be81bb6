import { z } from "zod";
import { Warning } from "./finding.js";

export const REPORT_FORMATS = ["lines", "junit", "sarif"] as const;

/** A command of the operator's that says whether a tree is sound. */
export const CommandVerifier = z
  .object({
    name: z.string(),
    run: z.string().describe("For `sh -c`, in the root of the tree"),
    report: z
      .object({ format: z.enum(REPORT_FORMATS), file: z.string().optional() })
      .describe("Without a `file`, the report is the command's output"),
    setup: z.string().optional(),
    setup_files: z.array(z.string()).describe("Paths and globs. `setup` runs again only when one of these changes"),
    keep: z.array(z.string()).describe("Paths that outlive a run"),
    paths: z.array(z.string()).optional().describe("Paths and globs. It is skipped for work that touches none"),
    timeout_ms: z.int().describe("Of `setup`, and again of `run`"),
    max_disk_bytes: z.int().describe("Of its workspace"),
    env: z.record(z.string(), z.string()),
    network: z.boolean().describe("Whether `run` has the network"),
    mounts: z.array(z.string()).describe("Further folders that it may read, such as a toolchain in the home folder"),
  })
  .meta({ id: "CommandVerifier" });
export type CommandVerifier = z.infer<typeof CommandVerifier>;

/** The built-in verifier, which runs none of the repository's code. */
export const TYPESCRIPT = { name: "typescript" } as const;
export type Verifier = CommandVerifier | typeof TYPESCRIPT;

export function isCommand(verifier: Verifier): verifier is CommandVerifier {
  return "run" in verifier;
}

/** What confines a command. A prefix is a shell command, to which the command is appended as arguments. */
export type Sandbox = "bubblewrap" | "none" | { prefix: string };

export const ReportedFailure = z.object({
  id: z.string().describe("The same for the same failure in another tree, so it holds no line number"),
  path: z.string().describe("A file of the tree; empty when the report names none"),
  line: z.int().describe("From 1; 0 when the report gives none"),
  message: z.string(),
  unsure: z.boolean().optional().describe("It may come from a dependency that is not installed"),
});
export type ReportedFailure = z.infer<typeof ReportedFailure>;

/** What one verifier made of one tree. Its texts are bounded, and their secrets masked. */
export const RunResult = z
  .object({
    exit_code: z.int().describe("0 when the tree passed; -1 when the command did not run to its end"),
    failures: z.array(ReportedFailure).describe("Empty when there is only an exit status to go by"),
    output: z.string().describe("The part around the first failure, or else the end"),
    problem: Warning.optional().describe("Why the verifier could not work. The rest then says nothing of the tree"),
    gaps: z
      .array(Warning.extend({ files: z.array(z.string()) }))
      .optional()
      .describe("What a verifier that worked left unchecked"),
  })
  .meta({ id: "RunResult" });
export type RunResult = z.infer<typeof RunResult>;

export function unworkable(code: string, message: string, output = ""): RunResult {
  return { exit_code: -1, failures: [], output, problem: { code, message } };
}
