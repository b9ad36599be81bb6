import type { LanguageReader } from "../../language.js";
import { moduleOf } from "./frame.js";
import { readItem, readItems } from "./items.js";

/** The grammar takes no macro that is named like a primitive type, and no lone `~` or `$` among a macro's tokens. */
function repair(text: string): string {
  return text.replace(/\b(?:str|bool|char|[iuf]\d+)(?=![([{])/g, "_$&").replace(/~|(?<=\s)\$(?=\s)/g, "-");
}

export const reader: LanguageReader = {
  grammarsFor: () => ["rust"],
  // The grammar takes one attribute on a parameter, and test frameworks stack them.
  repair: (text) =>
    repair(text).replace(/(?:#\[[^\]\n]*\]\s*){2,8}(?=(?:mut )?\w+\s*:[^:])/g, (run) => run.replace(/\S/g, " ")),
  read(root, facts) {
    const crates = facts.addScope(undefined, "", { wildcards: [moduleOf("extern")] });
    facts.scope(0).parent = crates;
    readItems({ facts, scope: 0, crates, modules: [], readItem }, root);
  },
};
