import { deflateRawSync, inflateRawSync } from "node:zlib";

/** Compresses a text, as Base64. */
export const squeeze = (text: string): string => deflateRawSync(text, { level: 1 }).toString("base64");
export const expand = (bytes: Buffer): string =>
  inflateRawSync(bytes, { chunkSize: 64 + bytes.length * 12 }).toString();

/** Gives the same value for as long as something holds it, and otherwise makes it again. */
export function whileHeld<Value extends object>(make: () => Value): () => Value {
  let held: WeakRef<Value> | undefined;
  return () => {
    const value = held?.deref() ?? make();
    held = new WeakRef(value);
    return value;
  };
}
