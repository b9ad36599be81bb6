import type { Language } from "../language.js";
import { lexicon, QUOTES } from "../text/lexicon.js";
import type { LightLanguage } from "./language.js";

const NOTHING = /(?!)/;

/** To the rules that resolve names, its files are source code that defines and uses nothing. */
export function asLanguage(light: LightLanguage): Language {
  return {
    name: light.name,
    extensions: light.extensions,
    light,
    lexicon: light.lexicon ?? lexicon(NOTHING, NOTHING.source, QUOTES),
    reader: async () => (await import("./reader.js")).readerOf(light),
    constants: { files: NOTHING, bare: (text) => text, line: NOTHING, repeatable: true },
    migrationFiles: NOTHING,
    constructorName: "",
    findModule: () => "external",
    isGlobal: () => true,
  };
}
