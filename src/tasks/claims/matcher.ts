import { EntrySet } from "./entries.js";

/** Whether a claim covers one real file path. A plain entry covers itself and everything below it. */
export function claimMatcher(files: string[]): (path: string) => boolean {
  const entries = new EntrySet(new Map(files.map((text) => [text.normalize("NFC"), []])), () => false);
  return (path) => entries.covering(path.normalize("NFC")).length > 0;
}
