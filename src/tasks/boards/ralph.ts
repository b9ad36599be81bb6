import { isBlank, isObject, type JsonObject } from "../values.js";
import type { JsonBoard } from "./board.js";

/** The stories of a `prd.json`, which are all worked on one branch. */
export function storiesIn({ userStories, branchName }: JsonObject): unknown[] | undefined {
  if (!Array.isArray(userStories)) return undefined;
  return userStories.map((story) => (isObject(story) ? { branch: branchName, ...story } : story));
}

export const ralph: JsonBoard = {
  name: "ralph",
  owns: ({ passes }) => typeof passes === "boolean",
  translate: ({ passes, status, state }) => (passes && isBlank(status ?? state) ? { status: "completed" } : {}),
};
