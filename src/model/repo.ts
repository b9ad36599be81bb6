import { z } from "zod";

export const RepoInfo = z
  .object({
    name: z.string(),
    path: z.string().describe("Empty when no repository is served"),
    base_branch: z.string().describe("Empty when none can be found"),
    base_sha: z.string(),
    bare: z.boolean(),
    shallow: z.boolean(),
    object_format: z.string().meta({ example: "sha1" }),
    error: z.string().describe("Why the repository cannot be read now; empty when it can"),
  })
  .meta({ id: "Repo" });
export type RepoInfo = z.infer<typeof RepoInfo>;
