import type { Node } from "web-tree-sitter";

/** A named node, copied out of wasm once so that it can be looked at freely. Comments are left out. */
export interface PythonNode {
  type: string;
  /** Its role in its parent. */
  field: string;
  start: number;
  end: number;
  children: PythonNode[];
}

/** Nodes with nothing inside that matters. */
const LEAVES = new Set(["identifier", "integer", "float", "none", "true", "false", "string_content"]);
const SKIPPED = new Set(["comment", "line_continuation", "string_start", "string_end"]);

export function copyTree(root: Node): PythonNode {
  const { fields } = root.tree.language;
  const types: string[] = [];
  const cursor = root.walk();
  const copyChildren = (parent: PythonNode): PythonNode => {
    if (LEAVES.has(parent.type) || !cursor.gotoFirstChild()) return parent;
    do {
      const id = cursor.nodeTypeId;
      types[id] ??= cursor.nodeIsNamed && !SKIPPED.has(cursor.nodeType) ? cursor.nodeType : "";
      const type = types[id];
      if (!type) continue;
      const field = fields[cursor.currentFieldId] ?? "";
      parent.children.push(copyChildren({ type, field, start: cursor.startIndex, end: cursor.endIndex, children: [] }));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return parent;
  };
  try {
    return copyChildren({ type: "module", field: "", start: 0, end: root.endIndex, children: [] });
  } finally {
    cursor.delete();
  }
}

export function part(node: PythonNode | undefined, field: string): PythonNode | undefined {
  return node?.children.find((child) => child.field === field);
}

export function parts(node: PythonNode, field: string): PythonNode[] {
  return node.children.filter((child) => child.field === field);
}

export function descendants(node: PythonNode, type: string): PythonNode[] {
  return node.children.flatMap((child) => (child.type === type ? [child] : descendants(child, type)));
}

/** The callee of a call; any other node itself. */
export function calleeOf(node: PythonNode): PythonNode {
  return (node.type === "call" && part(node, "function")) || node;
}

export function argumentsOf(node: PythonNode | undefined): PythonNode[] {
  const list = node?.type === "call" ? part(node, "arguments") : undefined;
  return list?.type === "argument_list" ? list.children : list ? [list] : [];
}
