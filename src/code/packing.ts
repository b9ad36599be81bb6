import { deflateRawSync, inflateRawSync } from "node:zlib";

/** Compresses a text, as Base64. */
export const squeeze = (text: string): string => deflateRawSync(text, { level: 1 }).toString("base64");
export const expand = (bytes: Buffer): string =>
  inflateRawSync(bytes, { chunkSize: 64 + bytes.length * 12 }).toString();

/** Gives the same value until the event loop's next turn. A `WeakRef` would carry each into the old heap, which is dear to collect. */
export function forOneTurn<Value extends object>(make: () => Value): () => Value {
  let held: Value | undefined;
  return () => {
    if (!held) {
      held = make();
      setImmediate(() => {
        held = undefined;
      });
    }
    return held;
  };
}
