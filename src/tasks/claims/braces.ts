/** How many patterns a glob's braces stand for, and their length together. */
export interface Expansion {
  count: number;
  length: number;
}

/** A way to evaluate text with braces, so that one parser both measures and expands it. */
interface Algebra<T> {
  text(text: string): T;
  concat(left: T, right: T): T;
  either(left: T, right: T): T;
}

const MEASURE: Algebra<Expansion> = {
  text: ({ length }) => ({ count: 1, length }),
  concat: (a, b) => ({ count: a.count * b.count, length: a.length * b.count + b.length * a.count }),
  either: (a, b) => ({ count: a.count + b.count, length: a.length + b.length }),
};

const EXPAND: Algebra<string[]> = {
  text: (text) => [text],
  concat: (a, b) => a.flatMap((left) => b.map((right) => left + right)),
  either: (a, b) => a.concat(b),
};

/** The positions of the braces and commas that are syntax. A brace with no partner or no comma is text. */
function syntaxPositions(text: string): number[] {
  const open: number[][] = [];
  const groups: number[][] = [];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "{") open.push([at]);
    else if (text[at] === ",") open.at(-1)?.push(at);
    else if (text[at] === "}") {
      const group = open.pop();
      if (group && group.length > 1) groups.push(group, [at]);
    }
  }
  return groups.flat().sort((a, b) => a - b);
}

function evaluate<T>(text: string, algebra: Algebra<T>): T {
  const open: { before: T; options: T[] }[] = [];
  let current = algebra.text("");
  let from = 0;
  for (const at of syntaxPositions(text)) {
    current = algebra.concat(current, algebra.text(text.slice(from, at)));
    from = at + 1;
    if (text[at] === "{") open.push({ before: current, options: [] });
    else open.at(-1)?.options.push(current);
    const closed = text[at] === "}" ? open.pop() : undefined;
    current = closed ? algebra.concat(closed.before, closed.options.reduce(algebra.either)) : algebra.text("");
  }
  return algebra.concat(current, algebra.text(text.slice(from)));
}

export function hasBraces(text: string): boolean {
  return text.includes("{") && syntaxPositions(text).length > 0;
}

/** The size of `expandBraces(text)`, found without expanding. */
export function measureBraces(text: string): Expansion {
  return evaluate(text, MEASURE);
}

/** Exponential in the number of groups: measure first. */
export function expandBraces(text: string): string[] {
  return evaluate(text, EXPAND);
}
