import type { Engine, FileConflict } from "../../git/index.js";
import { hasLines } from "../../git/index.js";
import { type Reader, readerOf } from "./reader.js";

/** Whether each merge conflict vanishes when white space without meaning is ignored. */
export async function whitespaceOnly(engine: Engine, files: FileConflict[]): Promise<boolean[]> {
  const answers: boolean[] = [];
  for (const file of files) answers.push(await vanishes(readerOf(engine), file));
  return answers;
}

async function vanishes(reader: Reader, file: FileConflict): Promise<boolean> {
  const { path, kinds, base = "", ours = "", theirs = "" } = file;
  if (!hasLines(file) || kinds.some((kind) => kind !== "contents")) return false;
  const version = (oid: string) => ({ path, oid });
  return (await reader.compare("conflictsOnlyInFormatting", [version(base), version(ours), version(theirs)])) === true;
}
