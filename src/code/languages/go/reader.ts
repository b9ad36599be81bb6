import type { Node } from "web-tree-sitter";
import type { FactsBuilder } from "../../facts-builder.js";
import type { LanguageReader } from "../../language.js";
import { childrenOf, GoBlock } from "./block.js";
import { writtenConstraint } from "./constraints.js";
import { readFunction, readFunctionDeclaration, readMethod } from "./declarations.js";
import { readExpression } from "./expressions.js";
import { readImport } from "./imports.js";
import { readStatement, readStatements } from "./statements.js";

const readers = { expression: readExpression, statements: readStatements, function: readFunction };

/** Scope 0 is the file's part of its package. Its imports are its own, in a scope below that. */
function read(root: Node, facts: FactsBuilder): void {
  facts.scope(0).shared = true;
  const file = new GoBlock({ facts, readers, reads: new Map() }, facts.addScope(0, ""), [], 0);
  const extensions = new Map<string, number>();
  for (const node of childrenOf(root)) {
    switch (node.type) {
      case "package_clause":
        facts.notes.package = file.text(childrenOf(node)[0]);
        facts.notes.build = writtenConstraint(facts.text.slice(0, node.startIndex));
        break;
      case "import_declaration":
        for (const spec of node.descendantsOfType("import_spec")) if (spec) readImport(file, spec);
        break;
      case "function_declaration":
        readFunctionDeclaration(file, node);
        break;
      case "method_declaration":
        readMethod(file, node, extensions);
        break;
      default:
        readStatement(file, node);
    }
  }
}

/** The grammar wants a last line break, and knows `new` only with a type, where Go 1.26 also takes a value. */
function repair(text: string): string {
  return `${text.replace(/(?<![\w.]|func |\) )new\(/g, "len(")}\n`;
}

export const reader: LanguageReader = { grammarsFor: () => ["go"], repair, read };
