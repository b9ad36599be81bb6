import { wrongValue } from "./values.js";

const WORDS = [
  ["critical", "urgent", "highest", "blocker"],
  ["high"],
  ["medium", "normal", "major"],
  ["low", "minor"],
  ["lowest", "trivial"],
];

const BY_WORD = new Map(WORDS.flatMap((words, rank) => [...words, `p${rank}`].map((word) => [word, rank] as const)));

export const priorityOfWord = (word: string): number | undefined => BY_WORD.get(word.trim().toLowerCase());

export function readPriority(value: unknown, field: string): number {
  const priority = typeof value === "string" ? (priorityOfWord(value) ?? Number(value)) : value;
  if (typeof priority === "number" && Number.isFinite(priority)) return priority;
  throw wrongValue(field, "a number, critical, high, medium or low", value);
}
