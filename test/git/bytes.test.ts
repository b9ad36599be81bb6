import fc from "fast-check";
import { expect, test } from "vitest";
import { decodePath, encodePath } from "../../src/git/bytes.js";

test("any bytes survive decoding, JSON and encoding", () => {
  const pieces = fc.array(
    fc.oneof(
      fc.uint8Array({ maxLength: 3 }),
      fc.string({ unit: "binary" }).map((text) => Buffer.from(text)),
    ),
  );
  const roundTrip = fc.property(pieces, (parts) => {
    const bytes = Buffer.concat(parts);
    expect(encodePath(JSON.parse(JSON.stringify(decodePath(bytes))))).toEqual(bytes);
  });
  fc.assert(roundTrip, { seed: 1 });
});
