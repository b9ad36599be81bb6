import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { programPath, type SetupSite } from "./site.js";

/** The words that start this program from any folder. */
export function ownCommand(site: SetupSite): string[] {
  const main = realpathSync(fileURLToPath(new URL("../../../main.js", import.meta.url)));
  return programPath(site, "deconflict") === main ? ["deconflict"] : [process.execPath, main];
}

export function shellLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** The words of a plain command line, with nothing expanded. */
export function wordsOfLine(line: string): string[] {
  return (line.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"),
  );
}
