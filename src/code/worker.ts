import { packFacts } from "./packed-facts.js";
import { parseHere } from "./parse.js";

export interface ParseTask {
  text: string;
  extension: string;
}

/** A parser thread's one task. It answers with packed facts, which cross faster than a cloned object. */
export default async function parseTask({ text, extension }: ParseTask): Promise<string | undefined> {
  try {
    const facts = await parseHere(text, extension);
    return facts && packFacts(facts);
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
