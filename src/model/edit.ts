import { z } from "zod";
import { LIMITS } from "./limits.js";

const path = z.string().min(1).max(LIMITS.pathLength);

/** A change to one file that has not been made yet. */
export const FileEdit = z
  .union([
    z.strictObject({
      path,
      old_text: z.string().describe("Its first occurrence is replaced. Empty text makes a new file"),
      new_text: z.string(),
      replace_all: z.boolean().optional(),
    }),
    z.strictObject({ path, text: z.string().nullable().describe("The whole file; null deletes it") }),
  ])
  .meta({ id: "FileEdit" });
export type FileEdit = z.infer<typeof FileEdit>;
