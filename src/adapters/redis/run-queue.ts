/** What both ends of the queue of runs agree on. BullMQ's check would print a warning about eviction, which is harmless here. */
export const QUEUE_OPTIONS = { prefix: "deconflict", skipVersionCheck: true } as const;
