import { stripVTControlCharacters } from "node:util";
import { RUN_LIMITS } from "./limits.js";
import type { Pace } from "./pace.js";

const CHUNK_CHARS = 32 * 1024;

/** Without colours and other control characters, and with one kind of line break. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r+\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|\ufeff/gu, "");
}

/** A long text as plain text, in parts that end with a line where they can. */
async function* plainChunks(text: string, pace: Pace): AsyncIterable<string> {
  for (let at = 0; at < text.length; ) {
    await pace();
    const most = text.slice(at, at + CHUNK_CHARS);
    const chunk = at + most.length === text.length ? most : most.slice(0, most.lastIndexOf("\n") + 1) || most;
    at += chunk.length;
    yield plainText(chunk);
  }
}

/** The lines that hold something, a batch at a time. The start of a very long one stands for it. */
export async function* plainLines(text: string, pace: Pace): AsyncIterable<string[]> {
  for await (const chunk of plainChunks(text, pace))
    yield chunk
      .split("\n")
      .filter(Boolean)
      .map((line) => line.slice(0, RUN_LIMITS.lineChars));
}

/** From a little before the line that holds `cue`, or else the end. */
export async function quote(output: string, cue: string | undefined, clean: (text: string) => string, pace: Pace) {
  const { quotedChars } = RUN_LIMITS;
  let text = "";
  for await (const chunk of plainChunks(cue ? output : output.slice(-4 * CHUNK_CHARS), pace)) text += chunk;
  const found = cue ? text.indexOf(cue) : -1;
  const at = found < 0 ? text.length : text.lastIndexOf("\n", found) + 1;
  // More is masked than is quoted, since half of a secret would not be known.
  const before = clean(text.slice(Math.max(0, at - 2 * quotedChars), at));
  const after = clean(text.slice(at, at + 2 * quotedChars)).slice(0, quotedChars * 0.875);
  const lead = before.slice(after.length - quotedChars);
  const whole = lead.length < before.length ? lead.slice(lead.trimEnd().indexOf("\n") + 1) : lead;
  return (whole + after).trimEnd();
}
