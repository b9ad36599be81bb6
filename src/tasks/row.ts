/** What may be a task, wherever in the input it was. */
export interface Row {
  content: { value: unknown } | { problem: string };
  /** Goes before the ids in the row. */
  prefix: string;
  /** Found only when a message needs it. */
  place(): string;
}
