/**
 * SQLite holds UTF-8, which cannot carry the lone surrogates that stand for the bytes of a path that is not UTF-8.
 * JSON's escapes carry them, and leave ordinary text as it is.
 */
export function encodeText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function decodeText(stored: string): string {
  return JSON.parse(`"${stored}"`);
}
