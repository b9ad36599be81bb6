import { commitCommand, fastImport, git, writeCommand } from "./git.mjs";
import { seededRandom } from "./random.mjs";
import { scratchDir } from "./scratch.mjs";

const FILES = 600;
const MAIN_COMMITS = 60;
/** How many commits behind `main` a branch may fork. */
const MAX_LAG = 10;
const EPOCH = 1_700_000_000;

/**
 * Writes a bare repository with `main` and `count` branches `agent/NNN`, and returns its path.
 * With a `skew` of 1, edits spread evenly over the `size` files. The seed is fixed, so a smaller fleet is the first part of a larger one.
 */
export function generateFleet(count, { size = FILES, skew = 3 } = {}) {
  const below = seededRandom(1);
  const snapshots = [initialFiles(size, below)];
  const commands = [];
  const commit = (fields) => commands.push(commitCommand({ time: EPOCH + commands.length * 60, ...fields }));
  commit({ branch: "main", mark: 1, changes: [...snapshots[0]].map(([path, lines]) => write(path, lines)) });
  while (snapshots.length < MAIN_COMMITS) {
    const files = new Map(snapshots.at(-1));
    snapshots.push(files);
    commit({ branch: "main", mark: snapshots.length, changes: change(files, `main${snapshots.length}`, below, skew) });
  }
  for (let index = 0; index < count; index++) {
    const branch = `agent/${String(index).padStart(3, "0")}`;
    const fork = MAIN_COMMITS - below(MAX_LAG + 1);
    const files = new Map(snapshots[fork - 1]);
    commit({ branch, from: `:${fork}`, changes: change(files, `agent${index}`, below, skew) });
    if (below(4) === 0) commit({ branch, changes: change(files, `agent${index}b`, below, skew) });
  }
  const dir = scratchDir("generated");
  git(dir, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  fastImport(dir, commands);
  return dir;
}

function initialFiles(length, below) {
  const paths = Array.from({ length }, (_, n) => `src/area${below(12)}/part${below(5)}/module${n}.ts`);
  return new Map(paths.map((path, n) => [path, statements(`m${n}`, 30 + below(400, 2), below)]));
}

function statements(name, count, below) {
  return Array.from({ length: count }, (_, line) => `export const ${name}_${line} = ${below(1e9)};\n`);
}

/** Applies one commit's worth of work to `files`, and returns it as file commands. */
function change(files, name, below, skew) {
  return Array.from({ length: 1 + below(6, 2) }, (_, step) => {
    // As in real projects, a few files take a large share of the edits.
    const path = [...files.keys()][below(files.size, skew)];
    const lines = files.get(path);
    const fresh = path.replace(/[^/]+$/, `${name}_${step}.ts`);
    const roll = below(100);
    if (roll < 10) return put(files, fresh, statements(name, 20 + below(80), below));
    if (roll < 13) {
      files.delete(path);
      return `D ${path}\n${roll < 12 ? put(files, fresh, lines) : ""}`;
    }
    const added = statements(`${name}_${step}`, 1 + below(8), below);
    return put(files, path, lines.toSpliced(below(lines.length), below(6), ...added));
  });
}

function put(files, path, lines) {
  files.set(path, lines);
  return write(path, lines);
}

function write(path, lines) {
  return writeCommand(path, lines.join(""));
}
