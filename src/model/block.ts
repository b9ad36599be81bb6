import { z } from "zod";
import { RepoSelector } from "./check.js";
import { PageQuery } from "./page.js";

export const Block = z
  .object({
    wp_id: z.string(),
    reason: z.string(),
    blocking_conflict_id: z.string(),
    timestamp: z.iso.datetime(),
    repo: z.string(),
    via: z.string().describe("The task that it depends on; empty when its own claim overlaps the conflict's files"),
  })
  .meta({ id: "Block", description: "A task held back by one open, blocking conflict" });
export type Block = z.infer<typeof Block>;

export const BlockQuery = z.object({
  ...RepoSelector.shape,
  wp_id: z.string().min(1).optional().describe("Only the blocks of this task"),
  task_id: z.string().min(1).optional().describe("The same as `wp_id`"),
  conflict_id: z.string().min(1).optional().describe("Only the blocks of this conflict"),
  ...PageQuery.shape,
});
export type BlockQuery = z.infer<typeof BlockQuery>;
