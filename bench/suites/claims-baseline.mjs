import { GlobReader, isGlob } from "../../dist/tasks/claims/glob.js";

/**
 * Prepares to intersect every pair of tasks, and returns a function that lists the later tasks that one overlaps.
 * It is spared all it can be: globs are parsed beforehand, files are compared by hash, and a pair ends at its first overlap.
 */
export function everyPair(tasks) {
  const directories = new Set(tasks.flatMap(({ files }) => files.flatMap(directoriesAbove)));
  const isWide = (text) => isGlob(text) || text.endsWith("/") || directories.has(text);
  const read = (text) => new GlobReader().read(directories.has(text) ? `${text}/` : text);
  const claims = tasks.map(({ id, files }) => ({
    id,
    files,
    known: new Set(files),
    all: files.flatMap(read),
    wide: files.filter(isWide).flatMap(read),
  }));
  return (claim) => claims.filter((other, at) => at > claim && overlap(claims[claim], other)).map(({ id }) => id);
}

function directoriesAbove(text) {
  return [...text.matchAll(/\//g)].map(({ index }) => text.slice(0, index));
}

function overlap(a, b) {
  return a.files.some((file) => b.known.has(file)) || anyMeet(a.wide, b.all) || anyMeet(b.wide, a.all);
}

function anyMeet(patterns, others) {
  return patterns.some((pattern) => others.some((other) => pattern.meets(other)));
}
