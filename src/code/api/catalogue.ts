import { LRUCache } from "lru-cache";
import { Session, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { Tree } from "../analysis/tree.js";
import { isVendored, sourceKindOf } from "../languages/registry.js";
import { type CodeHint, hintsInCode, isCode, isTest, mayBeDocument } from "./hints.js";
import { isDocument, operationsOfDocument } from "./openapi.js";
import type { Operation } from "./operation.js";
import { operationsOfCode } from "./routes.js";

type Hint = CodeHint | "document";

/** Bounds the text that is held at once. */
const FILES_AT_ONCE = 400;

const hints = new LRUCache<string, Hint[]>({ max: 100_000 });
const documents = new LRUCache<string, { operations?: Omit<Operation, "file">[] }>({
  maxSize: 50_000,
  sizeCalculation: ({ operations }) => 1 + (operations?.length ?? 0),
});

export const mayHoldApi = (path: string): boolean => (isCode(path) || mayBeDocument(path)) && !isVendored(path);

function hintsOf(tree: Tree, path: string): Hint[] {
  const blob = tree.snapshot.blob(path);
  if (!blob || blob === IN_CONFLICT) return [];
  const key = blob + (isCode(path) ? sourceKindOf(path)?.language.name : "");
  let found = hints.get(key);
  if (found) return found;
  const text = tree.text(path) ?? "";
  if (isCode(path)) found = hintsInCode(path, text);
  else found = isDocument(text) ? ["document"] : [];
  hints.set(key, found);
  return found;
}

/** Those of the paths whose text suggests one of the `wanted` things. */
export async function hinted(sources: Sources, snapshot: Snapshot, paths: string[], wanted: Hint[]): Promise<string[]> {
  const found: string[] = [];
  for (let at = 0; at < paths.length; at += FILES_AT_ONCE) {
    const session = new Session(sources);
    const tree = new Tree(snapshot, session);
    const keep = (path: string) => (hintsOf(tree, path).some((hint) => wanted.includes(hint)) ? [path] : []);
    found.push(...(await session.map(paths.slice(at, at + FILES_AT_ONCE), keep)).flat());
  }
  return found;
}

/** Undefined for a document that cannot be read. */
export function documentAt(tree: Tree, file: string): Operation[] | undefined {
  const blob = tree.snapshot.blob(file) ?? "";
  const parsed = documents.get(blob) ?? { operations: operationsOfDocument(tree.text(file) ?? "") };
  documents.set(blob, parsed);
  return parsed.operations?.map((operation) => ({ ...operation, file }));
}

/** Every operation of a tree, but for those of its tests. */
export async function catalogueOf(sources: Sources, snapshot: Snapshot): Promise<Operation[]> {
  const candidates = snapshot.filesBelow("").filter((path) => mayHoldApi(path) && !isTest(path));
  const paths = await hinted(sources, snapshot, candidates, ["serves", "document"]);
  const session = new Session(sources);
  const tree = new Tree(snapshot, session);
  const described = await session.map(paths.filter(mayBeDocument), (path) => documentAt(tree, path) ?? []);
  return [...(await session.run(() => operationsOfCode(tree, paths.filter(isCode)))), ...described.flat()];
}
