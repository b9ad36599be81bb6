import { folderOf, nameOf } from "../../analysis/snapshot.js";
import type { Revision, RevisionLink } from "../../migrations/revision.js";
import { barePython } from "./tokens.js";

const DJANGO = "Renumber the later migration and make it depend on the other, or run `makemigrations --merge`";
const ALEMBIC = "Point the later revision's `down_revision` at the other side's head, or run `alembic merge heads`";

/** Alembic's versions may lie in folders below it. */
export function graphFolderOf(path: string): string | undefined {
  if (!path.endsWith(".py") || /^[_~]/.test(nameOf(path))) return undefined;
  const versions = /^(?:.*\/)?versions(?=\/)/.exec(path)?.[0];
  return versions ?? (/migrat|alembic|revisions/i.test(folderOf(path)) ? folderOf(path) : undefined);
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

function linksIn(value = ""): RevisionLink[] {
  const pairs = value.matchAll(/[([]\s*["']?([\w.]+)["']?\s*,\s*["']([^"'\n]+)["']/g);
  return Array.from(pairs, ([, app, id = ""]) => ({ app, id }));
}

/** Django and Alembic. */
export function readRevision(text: string): Revision | undefined {
  const code = barePython(text);
  const [id] = stringsIn(assigned(code, "revision")?.value);
  const down = assigned(code, "down_revision");
  if (id && down) {
    const parents = stringsIn(down.value).map((parent) => ({ id: parent }));
    const labelled = stringsIn(assigned(code, "branch_labels")?.value).length > 0;
    return { declaredId: id, remedy: ALEMBIC, parents, children: [], replaces: [], labelled, line: down.line };
  }
  const start = code.search(/^class Migration\b/m);
  if (start < 0) return undefined;
  const body = code.slice(0, start).replace(/.+/g, "") + code.slice(start);
  const dependencies = assigned(body, "dependencies");
  return {
    remedy: DJANGO,
    parents: linksIn(dependencies?.value),
    children: linksIn(assigned(body, "run_before")?.value),
    replaces: linksIn(assigned(body, "replaces")?.value),
    labelled: false,
    line: dependencies?.line ?? 1,
  };
}
