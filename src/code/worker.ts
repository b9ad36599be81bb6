import { parseHere } from "./parse.js";

export interface ParseTask {
  text: string;
  extension: string;
}

/** A parser thread's one task. It answers with the facts as JSON, which crosses faster than a cloned object. */
export default async function parseTask({ text, extension }: ParseTask): Promise<string | undefined> {
  try {
    return JSON.stringify(await parseHere(text, extension));
  } catch (error) {
    if (!(error instanceof Error && error.name === "RuntimeError")) throw error;
    // A WebAssembly trap leaves the parser's memory in no known state, so the thread must end with it.
    return new Promise(() =>
      setImmediate(() => {
        throw error;
      }),
    );
  }
}
