import { pathsOf } from "./rules.js";
import { expected, isMap } from "./values.js";

const SHAPE = "a list of groups, each a list of paths, such as [[.env, config/app.yaml]]";

/** Reads a list of groups of paths and globs, or a map from a name to a group. */
export function configGroups(value: unknown): string[][] {
  const groups = isMap(value) ? Object.values(value) : value;
  // A flat list is refused: it could be meant as one group or as several.
  if (!Array.isArray(groups) || !groups.every(Array.isArray)) throw expected(SHAPE, value);
  return groups.map(pathsOf);
}
