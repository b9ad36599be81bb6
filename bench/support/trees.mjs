import { execFileSync } from "node:child_process";
import { GIT_ENV } from "./git.mjs";

/** The files of a commit or a tree in `dir`, as a verifier takes them. */
export function treeOf(dir, revision) {
  const git = (args, input) => execFileSync("git", args, { cwd: dir, env: GIT_ENV, input, maxBuffer: 2 ** 30 });
  const id = git(["rev-parse", `${revision}^{tree}`])
    .toString()
    .trim();
  return {
    id,
    list: async () =>
      Array.from(
        git(["ls-tree", "-r", "-z", id])
          .toString()
          .matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g),
        ([, mode, oid, path]) => ({ mode, oid, path }),
      ),
    read: async (oids) => {
      const output = git(["cat-file", "--batch"], `${oids.join("\n")}\n`);
      let at = 0;
      return oids.map((oid) => {
        const start = output.indexOf("\n", at) + 1;
        const size = Number(output.toString("latin1", at, start).split(" ")[2]);
        if (Number.isNaN(size)) throw new Error(`blob ${oid} is missing`);
        at = start + size + 1;
        return output.subarray(start, start + size);
      });
    },
  };
}
