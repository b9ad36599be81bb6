import type { Node } from "web-tree-sitter";
import type { Expr } from "../facts.js";

export const field = (node: Node | undefined, name: string) => node?.childForFieldName(name) ?? undefined;
export const lineOf = (node: Node) => node.startPosition.row + 1;

export const instanceOf = (of: Expr | undefined): Expr | undefined => of && { is: "instance", of };
export const scopeOf = (scope: number): Expr => ({ is: "scope", scope });

export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
