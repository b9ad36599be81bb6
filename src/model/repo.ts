import { z } from "zod";
import { LogicalMode } from "./check.js";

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
    logical: LogicalMode.optional().describe("The `logical` setting; absent when it is not set"),
    url: z.string().optional().describe("For a mirror: where it is fetched from, without any login"),
    fetched_at: z.string().optional().describe("For a mirror: when its last whole fetch began; empty before the first"),
    fetch_error: z.string().optional().describe("For a mirror: why the last fetch failed; empty when it did not"),
    forge: z
      .object({
        kind: z.string().meta({ example: "github" }),
        project: z.string(),
        report: z.array(z.string()).describe("What is written there"),
        open_pull_requests: z.int(),
        listed_at: z.string().describe("When the forge last listed them; empty before the first time"),
        error: z.string().describe("Why they may be out of date; empty when they are not"),
        writes_waiting: z.int().describe("Statuses and comments that are behind"),
        write_error: z.string().describe("Why one of those failed; empty when none did"),
      })
      .optional(),
  })
  .meta({ id: "Repo" });
export type RepoInfo = z.infer<typeof RepoInfo>;
