function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}

/** Reads UTF-8, or UTF-16 with a byte-order mark, and drops the mark. Throws on bytes that are neither. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
}

/** A repository's file as text; undefined for a binary one, by git's own test. A byte that is not text reads as U+FFFD. */
export function decodeBlob(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  return text.slice(0, 8000).includes("\0") ? undefined : text;
}

export function positionOf(text: string, offset: number): { line: number; column: number } {
  let [line, start] = [1, 0];
  for (let index = 0; index < offset; index++) {
    if (!endsLine(text, index)) continue;
    line++;
    start = index + 1;
  }
  return { line, column: offset - start + 1 };
}

/** The lines that hold something, numbered from 1. */
export function* filledLines(text: string): Generator<{ line: number; content: string }> {
  let [line, index] = [1, 0];
  for (const match of text.matchAll(/\S[^\r\n]*/g)) {
    for (; index < match.index; index++) if (endsLine(text, index)) line++;
    index += match[0].length;
    yield { line, content: match[0] };
  }
}

export function endsLine(text: string, index: number): boolean {
  return text[index] === "\n" || (text[index] === "\r" && text[index + 1] !== "\n");
}

/** A pattern that matches just this text. */
export function literally(text: string): string {
  return text.replace(/\W/g, "\\$&");
}

const IN_WORDS = Array.from({ length: 128 }, (_, code) => /[\w$]/.test(String.fromCharCode(code)));
const isWordCode = (code: number) => code < 128 && IN_WORDS[code];

/** Where `word` next stands in a text as a whole, and not as a part of a longer name; -1 if nowhere. */
export function indexOfWord(text: string, word: string, from = 0): number {
  let at = word === "" ? -1 : text.indexOf(word, from);
  while (at >= 0 && (isWordCode(text.charCodeAt(at - 1)) || isWordCode(text.charCodeAt(at + word.length))))
    at = text.indexOf(word, at + 1);
  return at;
}
