import { createHash, createHmac, timingSafeEqual } from "node:crypto";

const digest = (text: string) => createHash("sha256").update(text).digest();

/** Its time tells nothing of the secret, not even its length. */
export function isSecret(given: string | null, secret: string | undefined): boolean {
  return Boolean(secret) && timingSafeEqual(digest(given ?? ""), digest(secret ?? ""));
}

export function isSignature(given: string | null, prefix: string, body: Uint8Array, secret?: string): boolean {
  return isSecret(given, secret && prefix + createHmac("sha256", secret).update(body).digest("hex"));
}
