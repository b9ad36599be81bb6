import fc from "fast-check";
import picomatch from "picomatch";

// A longer hunt: GLOBS=20 SEED=7 npm test -- test/claims
const scale = Number(process.env.GLOBS ?? 1);
export const runs = (count: number) => ({ seed: Number(process.env.SEED ?? 1), numRuns: count * scale });
export const timeout = 30_000 * scale;

/** A generated glob, and the patterns without braces that it stands for. */
export interface Sample {
  text: string;
  alternatives: string[];
}

export const sampleOf = (text: string): Sample => ({ text, alternatives: [text] });

export function joined(parts: Sample[], separator: string): Sample {
  return parts.reduce((left, right) => ({
    text: left.text + separator + right.text,
    alternatives: left.alternatives.flatMap((a) => right.alternatives.map((b) => a + separator + b)),
  }));
}

function either(options: Sample[]): Sample {
  return {
    text: `{${options.map(({ text }) => text).join(",")}}`,
    alternatives: options.flatMap(({ alternatives }) => alternatives),
  };
}

export const isRealName = (name: string) => !["", ".", ".."].includes(name);

export function names(characters: string[], maxLength: number): fc.Arbitrary<string> {
  return fc
    .array(fc.constantFrom(...characters), { minLength: 1, maxLength })
    .map((picked) => picked.join(""))
    .filter((name) => isRealName(name) && !name.includes("**"));
}

export function globs(characters: string[], nameLength: number, depth: number): fc.Arbitrary<Sample> {
  const name = names([...characters, "*", "*", "?"], nameLength).map(sampleOf);
  const segment = fc.oneof({ arbitrary: name, weight: 3 }, fc.constant(sampleOf("**")));
  const group = (option: fc.Arbitrary<Sample>) => fc.array(option, { minLength: 2, maxLength: 2 }).map(either);
  const twoDeep = fc.tuple(segment, name).map((parts) => joined(parts, "/"));
  const braces = group(fc.oneof({ arbitrary: name, weight: 4 }, twoDeep, group(name)));
  return fc
    .array(fc.oneof({ arbitrary: segment, weight: 6 }, braces), { minLength: 1, maxLength: depth })
    .map((parts) => joined(parts, "/"));
}

/**
 * picomatch's answer. It reads punctuation as syntax, and its `?` and `*.*` treat dots in their own way, so each
 * literal mark becomes a letter on both sides. Its `a/**` also matches `a`, so that is asked as what lies below.
 */
export function oracle({ alternatives }: Sample): (path: string) => boolean {
  const asLetters = (text: string) => text.replace(/[.[\]()!+@]/g, (mark) => "DLRPQNUT"[".[]()!+@".indexOf(mark)]);
  const patterns = alternatives.map((text) => asLetters(text).replace(/(^|\/)\*\*$/, "$1**/*"));
  const matches = picomatch(patterns, { dot: true });
  return (path) => matches(asLetters(path));
}

function words(alphabet: string[], maxLength: number, separator: string): string[] {
  if (maxLength === 1) return alphabet;
  const shorter = words(alphabet, maxLength - 1, separator);
  return [...alphabet, ...alphabet.flatMap((first) => shorter.map((rest) => first + separator + rest))];
}

export function allPaths(characters: string[], nameLength: number, depth: number): string[] {
  return words(words(characters, nameLength, "").filter(isRealName), depth, "/");
}

/** Searches for a path of both samples by trying names and layouts, in a way unlike the code under test. */
export function findWitness(a: Sample, b: Sample, candidates: string[]): string | undefined {
  const fitting = new Map<string, string[]>();
  const namesOf = (segment: string) => {
    if (!fitting.has(segment)) fitting.set(segment, candidates.filter(oracle(sampleOf(segment))));
    return fitting.get(segment) ?? [];
  };
  const walk = (left: string[], right: string[]): string[] | undefined => {
    if (left.length + right.length === 0) return [];
    const skipped =
      (left[0] === "**" && walk(left.slice(1), right)) || (right[0] === "**" && walk(left, right.slice(1)));
    if (skipped) return skipped;
    if (!left[0] || !right[0] || (left[0] === "**" && right[0] === "**")) return undefined;
    const others = new Set(namesOf(right[0]));
    const name = namesOf(left[0]).find((each) => others.has(each));
    const rest = name && walk(left.slice(left[0] === "**" ? 0 : 1), right.slice(right[0] === "**" ? 0 : 1));
    return rest ? [name, ...rest] : undefined;
  };
  const split = (text: string) => text.replace(/(^|\/)\*\*$/, "$1**/*").split("/");
  for (const left of a.alternatives) {
    for (const right of b.alternatives) {
      const path = walk(split(left), split(right));
      if (path) return path.join("/");
    }
  }
  return undefined;
}
