const HEAD_BYTES = 8;

/** Each part after its length, which takes 8 bytes, big-endian. */
export function framed(parts: Buffer[]): Buffer[] {
  return parts.flatMap((part) => {
    const head = Buffer.alloc(HEAD_BYTES);
    head.writeBigUInt64BE(BigInt(part.length));
    return [head, part];
  });
}

/** Undefined unless `bytes` are exactly `count` frames. */
export function unframed(bytes: Buffer, count: number): Buffer[] | undefined {
  const parts: Buffer[] = [];
  let at = 0;
  while (parts.length < count && at + HEAD_BYTES <= bytes.length) {
    const start = at + HEAD_BYTES;
    at = start + Number(bytes.readBigUInt64BE(at));
    parts.push(bytes.subarray(start, at));
  }
  return parts.length === count && at === bytes.length ? parts : undefined;
}
