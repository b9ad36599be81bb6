import { folderOf, nameOf } from "../analysis/snapshot.js";

/** Another migration. Only Django names an app. */
export interface Link {
  app?: string;
  id: string;
}

/** What a Django or Alembic migration says of its place in the graph. */
export interface Revision {
  tool: "django" | "alembic";
  /** Django's is the name of the file. */
  id?: string;
  parents: Link[];
  children: Link[];
  replaces: Link[];
  /** It begins a branch on purpose. */
  labelled: boolean;
  /** Where it names its parents. */
  line: number;
}

/** The folder of the graph that a file may belong to. Alembic's versions may lie in folders below it. */
export function graphFolderOf(path: string): string | undefined {
  if (!path.endsWith(".py") || /^[_~]/.test(nameOf(path))) return undefined;
  const versions = /^(?:.*\/)?versions(?=\/)/.exec(path)?.[0];
  return versions ?? (/migrat|alembic|revisions/i.test(folderOf(path)) ? folderOf(path) : undefined);
}

const STRING_OR_COMMENT = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;

/** Without comments and long strings, on the same lines. */
export function barePython(text: string): string {
  return text.replace(STRING_OR_COMMENT, (found) => (/^(#|"""|''')/.test(found) ? found.replace(/.+/g, "") : found));
}

function assigned(code: string, name: string): { value: string; line: number } | undefined {
  const match = new RegExp(`^[ \\t]*${name}[ \\t]*(?::[^=\\n]*)?=`, "m").exec(code);
  if (!match) return undefined;
  const start = match.index + match[0].length;
  let end = start;
  for (let depth = 0; end < code.length && (depth > 0 || code[end] !== "\n"); end++) {
    if ("([".includes(code.charAt(end))) depth++;
    else if (")]".includes(code.charAt(end))) depth--;
  }
  return { value: code.slice(start, end), line: code.slice(0, start).split("\n").length };
}

const stringsIn = (value = ""): string[] => Array.from(value.matchAll(/["']([^"'\n]+)["']/g), ([, id = ""]) => id);

function linksIn(value = ""): Link[] {
  const pairs = value.matchAll(/[([]\s*["']?([\w.]+)["']?\s*,\s*["']([^"'\n]+)["']/g);
  return Array.from(pairs, ([, app, id = ""]) => ({ app, id }));
}

export function readRevision(text: string): Revision | undefined {
  const code = barePython(text);
  const [id] = stringsIn(assigned(code, "revision")?.value);
  const down = assigned(code, "down_revision");
  if (id && down) {
    const parents = stringsIn(down.value).map((parent) => ({ id: parent }));
    const labelled = stringsIn(assigned(code, "branch_labels")?.value).length > 0;
    return { tool: "alembic", id, parents, children: [], replaces: [], labelled, line: down.line };
  }
  const start = code.search(/^class Migration\b/m);
  if (start < 0) return undefined;
  const body = code.slice(0, start).replace(/.+/g, "") + code.slice(start);
  const dependencies = assigned(body, "dependencies");
  return {
    tool: "django",
    parents: linksIn(dependencies?.value),
    children: linksIn(assigned(body, "run_before")?.value),
    replaces: linksIn(assigned(body, "replaces")?.value),
    labelled: false,
    line: dependencies?.line ?? 1,
  };
}
