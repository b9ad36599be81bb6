import type { ConfigNode } from "../settings.js";
import { isReadable, type Sources } from "./session.js";

/** As `parseConfig` gives them. YAML is as slow to parse as source, so the same threads do it, and the same caches keep it. */
export async function yamlDocumentsOf(sources: Sources, blob: string): Promise<ConfigNode[] | undefined> {
  const facts = await sources.facts(blob, ".yaml");
  return isReadable(facts) ? facts.documents : undefined;
}
