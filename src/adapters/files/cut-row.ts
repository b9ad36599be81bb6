/** Whether the last line opens an object and never closes it, as when a writer is in the middle of a row. */
export function endsInsideRow(text: string): boolean {
  const body = text.trimEnd();
  const last = body.slice(Math.max(body.lastIndexOf("\n"), body.lastIndexOf("\r")) + 1).trimStart();
  if (!last.startsWith("{")) return false;
  let [depth, inString] = [0, false];
  for (let index = 0; index < last.length; index++) {
    const char = last[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === "\\" ? 1 : 0;
    else if (char === "{") depth++;
    else if (char === "}" && --depth === 0) return false;
  }
  return true;
}
