/** One spelling for a string in either kind of quotes. In a raw string, a backslash before a quote is part of the text. */
export function withPlainQuotes(literal: string, raw = false): string {
  const mark = /^(?:"""|'''|["'])/.exec(literal)?.[0] ?? "";
  if (mark === "" || literal.length < 2 * mark.length || !literal.endsWith(mark)) return literal;
  const content = literal.slice(mark.length, -mark.length);
  const plain = raw ? content : content.replace(/\\./gs, (pair) => (/["']/.test(pair) ? pair.slice(1) : pair));
  return `"${plain}"`;
}
