import type { LanguageReader } from "../../language.js";
import { scopeOf } from "../common.js";
import { collectHttp } from "../http.js";
import { assignmentHandlers } from "./assignments.js";
import { classHandlers } from "./classes.js";
import { completeExports } from "./commonjs.js";
import { declarationHandlers } from "./declarations.js";
import { expressionHandlers } from "./expressions.js";
import { functionHandlers } from "./functions.js";
import { readHttp } from "./http.js";
import { importHandlers } from "./imports.js";
import { objectHandlers } from "./objects.js";
import { repair } from "./repair.js";
import { copyTree } from "./syntax.js";
import { typeHandlers } from "./types.js";
import { FileWalk, visitChildren } from "./walk.js";

const HANDLERS = new Map(
  [
    assignmentHandlers,
    classHandlers,
    declarationHandlers,
    expressionHandlers,
    functionHandlers,
    importHandlers,
    objectHandlers,
    typeHandlers,
  ].flatMap((handlers) => Object.entries(handlers)),
);

export const reader: LanguageReader = {
  // Only the tsx grammar can read JavaScript with Flow annotations.
  grammarsFor: (path) =>
    path.endsWith("tsx") ? ["tsx"] : path.endsWith("ts") ? ["typescript"] : ["javascript", "tsx"],
  repair,
  readHttp: (root, text) => collectHttp(root, text, readHttp),
  read(root, facts, extension) {
    const file = new FileWalk(facts, extension, HANDLERS);
    if (!file.typed) facts.notes.unchecked = "yes";
    const ambient = extension === ".d.ts";
    visitChildren(copyTree(root, facts.text), { file, scope: 0, hoist: 0, guarded: new Set(), ambient });
    for (const step of file.deferred) step();
    completeExports(file);
    defineListedGlobals(file);
    const exports = facts.scope(file.exports);
    // A declaration file exports what it does not mark, too.
    if (ambient) exports.wildcards = [...(exports.wildcards ?? []), scopeOf(0)];
    // A script shares its top level with every other script.
    if (file.systems.size === 0 && (ambient || extension === ".js")) facts.scope(0).open = true;
  },
};

/** The names in a linter's `global` comment. */
function defineListedGlobals({ facts }: FileWalk): void {
  for (const [, list = ""] of facts.text.matchAll(/\/\*\s*globals?\s([^*]*)\*\//g)) {
    for (const [name] of list.replace(/:\s*\w+/g, "").matchAll(/[\w$]+/g)) facts.define(0, { name, line: 1 });
  }
}
