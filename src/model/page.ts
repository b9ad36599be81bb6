import { z } from "zod";
import { LIMITS } from "./limits.js";

const limitRule = `must be a whole number from 1 to ${LIMITS.pageSize}`;

export const PageQuery = z.object({
  limit: z.coerce
    .number(limitRule)
    .int(limitRule)
    .min(1, limitRule)
    .max(LIMITS.pageSize, limitRule)
    .default(LIMITS.defaultPageSize)
    .describe("The most items to return"),
  after: z.string().optional().describe("The `next` of the page before"),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<T> {
  items: T[];
  next: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    next: z.string().nullable().describe("Pass it as `after` for the following page; null on the last page"),
  });
}

/** Makes a page from up to `limit + 1` items. The extra one only shows that another page follows. */
export function toPage<T>(items: T[], limit: number, cursorOf: (item: T) => string): Page<T> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), next: last === undefined ? null : cursorOf(last) };
}
