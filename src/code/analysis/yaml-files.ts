import { LIMITS } from "../../model/limits.js";
import type { ConfigDocument } from "../settings.js";
import { isReadable, type Sources, type Unreadable } from "./session.js";

/** What can begin a value. The parser takes up to a kilobyte of memory for each. */
const VALUE_MARK = /[\n,[{]|[-?:] /g;

/** As `parseConfig` gives them. YAML is as slow to parse as source, so the same threads do it, and the same caches keep it. */
export async function yamlDocumentsOf(
  sources: Sources,
  blob: string,
): Promise<ConfigDocument[] | Unreadable | undefined> {
  const text = await sources.text(blob);
  if (!isReadable(text)) return text;
  if ((text.match(VALUE_MARK)?.length ?? 0) > LIMITS.yamlValues) return { unreadable: "too_large" };
  const facts = await sources.facts(blob, ".yaml");
  return isReadable(facts) ? facts.documents : facts;
}
