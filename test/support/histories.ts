import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { GIT_ENV, TestRepo } from "./repo.js";

const pick = fc.nat(999);
const kind = fc.constantFrom(
  ...["edit", "edit", "edit", "edit", "edit", "add", "add", "delete", "rename", "rename"],
  ...["moveDir", "dropDir", "fileToDir", "dirToFile", "attributes", "binary"],
);
const step = fc.record({
  branch: fc.nat(5),
  /** One step in four also merges another branch, which makes shared and criss-cross history. */
  merges: fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(5) }),
  /** Merging an older commit of that branch is what crosses two merges. */
  back: fc.nat(1),
  ops: fc.array(fc.tuple(kind, pick, pick), { minLength: 1, maxLength: 2 }),
});

/** Branch 0 is the base; the others fork from its tip at their first step. */
export const history = fc.array(step, { minLength: 6, maxLength: 14 });

const DIRS = ["", "a/", "b/", "a/x/", "c/", "d/"];
const at = (list, n) => list[n % list.length];
const body = (name) => Array.from({ length: 12 }, (_, n) => `${name} says ${n}\n`).join("");

function apply(files: Map<string, string>, [op, n, m], stamp) {
  const path = at([...files.keys()].sort(), n);
  const content = files.get(path);
  const dir = at(DIRS.slice(1), n);
  const under = [...files].filter(([name]) => name.startsWith(dir));
  const put = (name, text) => {
    for (const other of files.keys())
      if (other.startsWith(`${name}/`) || name.startsWith(`${other}/`)) files.delete(other);
    files.set(name, text);
  };
  if (op === "add" || !path) return put(`${at(DIRS, n)}n${m % 3}`, body(stamp));
  if (op === "attributes")
    return put(`${at(DIRS.slice(0, 2), n)}.gitattributes`, at(["f* merge=union\n", "f* -merge\n"], m));
  if (op === "binary") return put(path, `\0${stamp}`);
  if (op === "edit") {
    const lines = content.split("\n");
    lines[m % Math.max(1, lines.length - 1)] = `edited by ${stamp}`;
    return put(path, lines.join("\n"));
  }
  if (op === "dirToFile") return put(dir.slice(0, -1), body(stamp));
  if (op === "moveDir" || op === "dropDir") {
    for (const [name] of under) files.delete(name);
    if (op === "moveDir") for (const [name, text] of under) put(at(DIRS, m) + name.slice(dir.length), text);
    return;
  }
  files.delete(path);
  if (op === "rename") put(`${at(DIRS, m)}r${m % 4}`, content);
  if (op === "fileToDir") put(`${path}/inner`, content);
}

/** Writes each history into one repository, and returns the branch names of each, base first. */
export function buildHistories(histories) {
  const repo = TestRepo.create();
  let stream = "";
  let mark = 0;
  const commit = (ref, files, parents) => {
    const links = parents.map((parent, index) => `${index ? "merge" : "from"} :${parent.mark}\n`).join("");
    const blobs = [...files].map(([path, text]) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`).join("");
    mark += 1;
    stream += `commit refs/heads/${ref}\nmark :${mark}\ncommitter T <t@example.invalid> ${1_700_000_000 + mark} +0000\ndata 0\n${links}deleteall\n${blobs}\n`;
    return { mark, files, previous: parents[0] };
  };
  const names = histories.map((steps, index) => {
    const start = ["f0", "a/f1", "a/f2", "a/x/f3", "b/f4", "b/f5", "c/f6", "f7"].map(
      (path) => [path, body(path)] as const,
    );
    const tips = new Map([[0, commit(`h${index}/0`, new Map(start), [])]]);
    for (const { branch, merges, back, ops } of steps) {
      const tip = tips.get(branch) ?? tips.get(0);
      const merged = back ? tips.get(merges)?.previous : tips.get(merges);
      const other = merged === tip ? undefined : merged;
      const files = new Map<string, string>(tip.files);
      for (const [path, text] of other?.files ?? []) if (files.get(path) === body(path)) files.set(path, text);
      for (const op of ops) apply(files, op, `commit ${mark}`);
      tips.set(branch, commit(`h${index}/${branch}`, files, other ? [tip, other] : [tip]));
    }
    return [...tips.keys()].map((branch) => `h${index}/${branch}`);
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.path, env: GIT_ENV, input: stream });
  return { repo, names };
}
