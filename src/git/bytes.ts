import { isUtf8 } from "node:buffer";

/**
 * git paths are bytes. A byte that is not part of valid UTF-8 becomes the lone surrogate U+DC00 + byte,
 * as in Python's `surrogateescape`, so that two different paths never read the same.
 */
export function decodePath(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const width = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)));
    text += width ? bytes.toString("utf8", at, at + width) : String.fromCharCode(0xdc00 + bytes.readUInt8(at));
    at += width ?? 1;
  }
  return text;
}

export function encodePath(path: string): Buffer {
  if (!/[\udc80-\udcff]/u.test(path)) return Buffer.from(path);
  const parts = path.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    parts.map((part, index) => Buffer.from(index % 2 ? Uint8Array.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))),
  );
}

/** Reads git's output from front to back. */
export class Cursor {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  /** The text up to the next `delimiter`, or undefined when the output ends first. */
  until(delimiter: "\0" | "\n"): string | undefined {
    const end = this.bytes.indexOf(delimiter.charCodeAt(0), this.#at);
    if (end < 0) return undefined;
    const field = this.bytes.subarray(this.#at, end);
    this.#at = end + 1;
    return decodePath(field);
  }

  /** Steps over `expected` if it comes next. */
  skip(expected: string | Buffer): boolean {
    const wanted = typeof expected === "string" ? Buffer.from(expected) : expected;
    for (let at = 0; at < wanted.length; at++) if (this.bytes[this.#at + at] !== wanted[at]) return false;
    this.#at += wanted.length;
    return true;
  }

  take(length: number): Buffer {
    this.#at += length;
    return this.bytes.subarray(this.#at - length, this.#at);
  }
}
