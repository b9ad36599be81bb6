/** Deep nesting can abort the process inside the YAML parser. The margin is for brackets in strings and comments. */
export function plainlyTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = Math.max(0, depth + ("[{".includes(bracket) ? 1 : -1));
    if (depth > 1000) return true;
  }
  return /^ *(?:[-?] +){1000}/m.test(text);
}
