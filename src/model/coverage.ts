import { z } from "zod";

export const Level = z
  .enum(["merge", "names", "types", "verify"])
  .describe("`merge` is git, `names` the logical rules, `types` the compiler, `verify` the operator's commands");
export type Level = z.infer<typeof Level>;

export const CoverageGap = z
  .object({
    level: Level,
    ref: z.string().describe("The work that was not wholly inspected; empty when the gap is not about one piece"),
    files: z.array(z.string()).describe("Empty when the gap is not about particular files"),
    code: z.string().describe("An open set, named as the warning that says more").meta({ example: "file_too_large" }),
  })
  .meta({ id: "CoverageGap", description: "Something that could not be inspected" });
export type CoverageGap = z.infer<typeof CoverageGap>;

export const Coverage = z
  .object({
    levels: z.array(Level).describe("Those that ran"),
    complete: z.boolean().describe("Whether `gaps` is empty"),
    gaps: z.array(CoverageGap),
  })
  .meta({ id: "Coverage", description: "How far an answer looked" });
export type Coverage = z.infer<typeof Coverage>;
