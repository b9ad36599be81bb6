import type { LanguageReader } from "../../language.js";
import { collectHttp } from "../http.js";
import { claimImplementers } from "./classes.js";
import { readExpression } from "./expressions.js";
import { noGuards, PythonFile } from "./frame.js";
import { readHttp } from "./http.js";
import { typeInjectedAttributes } from "./injected.js";
import { readStatement } from "./statements.js";
import { copyTree } from "./syntax.js";

const TYPE_PARAMETERS = /\b(?:def|class|type) +\w+\[(?:[^[\]]|\[[^[\]]*\])*\]/g;
const TYPE_DEFAULT = /=(?:[^[\],]|\[[^[\]]*\])*/g;

/** The grammar does not know the defaults in `class Box[T = int]`. */
function dropTypeDefaults(text: string): string {
  return text.replace(TYPE_PARAMETERS, (list) => list.replace(TYPE_DEFAULT, (part) => part.replace(/[^\n]/g, " ")));
}

export const reader: LanguageReader = {
  grammarsFor: () => ["python"],
  repair: dropTypeDefaults,
  readHttp: (root, text) => collectHttp(root, text, readHttp),
  read(root, facts) {
    const source = new PythonFile(facts, { expression: readExpression, statement: readStatement });
    readStatement({ source, scope: 0, outer: new Map(), guards: noGuards(), caught: [] }, copyTree(root));
    source.finish();
    typeInjectedAttributes(source);
    claimImplementers(source);
    noteImportTricks(source);
  },
};

function noteImportTricks({ facts }: PythonFile): void {
  const { text, notes } = facts;
  if (/\bsys\.path\b/.test(text)) notes.editsPath = "yes";
  if (/\bsys\.(?:modules|meta_path)\b|^__path__\b/m.test(text)) notes.editsModules = "yes";
  if (text.includes("sys.modules[__name__]")) facts.scope(0).open = true;
}
