import { expandBraces, hasBraces, measureBraces } from "./braces.js";
import { CLAIM_LIMITS, withinLimits } from "./limits.js";
import { Pattern } from "./pattern.js";

export function isGlob(entry: string): boolean {
  return /[*?]/.test(entry) || hasBraces(entry);
}

/** Reads the globs of one set of claims, which share an allowance for their braces. */
export class GlobReader {
  #allowance: number = CLAIM_LIMITS.addedPatterns;

  /** A glob past a limit stands for all of its leading directory, so that no overlap is missed. */
  read(glob: string): Pattern[] {
    if (!hasBraces(glob)) return patternsOf([glob], glob);
    const size = measureBraces(glob);
    if (!withinLimits(size) || size.count - 1 > this.#allowance) return [new Pattern(`${leadingDirectory(glob)}**`)];
    this.#allowance -= size.count - 1;
    return patternsOf(expandBraces(glob), glob);
  }
}

/** How much of a set's allowance for braces these entries can take. */
export function addedPatterns(entries: string[]): number {
  const sizes = entries.filter(hasBraces).map((glob) => measureBraces(glob));
  return sizes.reduce((sum, size) => sum + (withinLimits(size) ? size.count - 1 : 0), 0);
}

function leadingDirectory(glob: string): string {
  return glob.slice(0, glob.lastIndexOf("/", glob.search(/[*?{]/)) + 1);
}

/** An empty option, as in `src/{,lib}/a.ts`, leaves an empty name behind. A closing slash means all below. */
function patternsOf(alternatives: string[], glob: string): Pattern[] {
  const root = glob.startsWith("/") ? "/" : "";
  const texts = alternatives.map((text) => {
    const names = text.split("/").filter((name) => name !== "" && name !== ".");
    return root + (text.endsWith("/") ? [...names, "**"] : names).join("/");
  });
  return [...new Set(texts)].filter((text) => text !== "").map((text) => new Pattern(text));
}

/** Whether each pattern of `inner` lies within one of `outer`. */
export function globContains(outer: Pattern[], inner: Pattern[]): boolean {
  return inner.every((pattern) => outer.some((wider) => wider.contains(pattern)));
}
