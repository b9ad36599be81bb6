import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { chmod, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";

const BOM = "\ufeff";

/** Empty when there is no such file. */
export function textAt(root: string, path: string): string {
  const file = join(root, path);
  if (!existsSync(file)) return "";
  if (!statSync(file).isFile()) throw new Error("it is not a plain file");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw error instanceof TypeError ? new Error("it is not UTF-8 text") : error;
  }
}

/** A link would make a write land in a file that was not named. */
export function refuseLinks(root: string, path: string): void {
  for (let place = join(root, path); place.length > root.length; place = dirname(place)) {
    if (lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new Error(`${relative(root, place).replaceAll(sep, "/")} is a symbolic link`);
  }
}

/** A running client sees the old text or the new. The file keeps its mode and its byte order mark. */
export async function replaceTextAt(root: string, path: string, text: string): Promise<void> {
  const file = join(realpathSync(root), path);
  const old = statSync(file, { throwIfNoEntry: false });
  const mark = old && readFileSync(file, "utf8").startsWith(BOM) ? BOM : "";
  const temporary = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  await writeFile(temporary, mark + text, { flag: "wx", mode: old?.mode });
  try {
    if (old) await chmod(temporary, old.mode);
    await rename(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
}
