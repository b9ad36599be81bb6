import { z } from "zod";

export const Severity = z
  .enum(["high", "medium", "low"])
  .describe("`high` is certain to break, `medium` is likely to collide, `low` is a note");
export type Severity = z.infer<typeof Severity>;

export const FindingType = z.enum(["claim", "file", "logical"]);
export type FindingType = z.infer<typeof FindingType>;

export const Evidence = z
  .object({
    ref: z.string().describe("The side that these lines come from"),
    sha: z.string().describe("That side's commit"),
    path: z.string(),
    line: z.int().describe("The first quoted line in that commit, from 1; 0 when the whole file is meant"),
    text: z.string().describe("The side's lines, or what it did to the file"),
  })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof Evidence>;

export const Action = z
  .object({
    ref: z.string(),
    text: z.string(),
    command: z.string().optional().describe("For a shell, in that side's work tree"),
  })
  .meta({ id: "Action", description: "What one side can do on its own branch" });
export type Action = z.infer<typeof Action>;

export const Finding = z
  .object({
    type: FindingType,
    rule: z.string().describe("An open set").meta({ example: "merge_conflict" }),
    severity: Severity,
    description: z.string(),
    files: z.array(z.string()).describe("Sorted and unquoted"),
    refs: z.array(z.string()).describe("Both sides, the base too when it is one"),
    task_ids: z.array(z.string()),
    symbol: z.string().describe("The name at fault; empty when the rule has none"),
    evidence: z.array(Evidence),
    recommendation: z.string(),
    actions: z
      .array(Action)
      .optional()
      .describe("The side that should act comes first. Records of version 0.1.0 have none"),
    uncommitted: z.boolean().optional().describe("True when the commits alone do not show it. It then blocks no task"),
  })
  .meta({ id: "Finding", description: "One thing that a check saw" });
export type Finding = z.infer<typeof Finding>;

export const Warning = z
  .object({ code: z.string().describe("An open set").meta({ example: "stale_ref" }), message: z.string() })
  .meta({ id: "Warning" });
export type Warning = z.infer<typeof Warning>;

/** Medium and high findings are conflicts; low ones are notes. */
export function isConflict(finding: Finding): boolean {
  return finding.severity !== "low";
}

export function higherOf(a: Severity, b: Severity): Severity {
  return Severity.options.indexOf(a) < Severity.options.indexOf(b) ? a : b;
}

export function lowerOf(a: Severity, b: Severity): Severity {
  return higherOf(a, b) === a ? b : a;
}

/** What one side can do, each step with its command. */
export function stepsFor({ actions = [] }: Finding, side: string | undefined): string[] {
  return actions
    .filter(({ ref }) => ref === side)
    .map(({ text, command }) => `${text}${command ? `: \`${command}\`` : ""}`);
}
