import { commitCommand, fastImport, git, writeCommand } from "../support/git.mjs";
import { report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";

const FILES = 20;
/** One branch in this many rewrites the line of the branch before it in its file. */
const RIVAL_EVERY = 40;
/** The base adds a line to the top of every file in each commit, so each fork has versions of its own. */
const FORKS = 3;
const EPOCH = 1_700_000_000;

const pathOf = (file) => `src/module${file}.ts`;
const nameOf = (index) => `agent/${String(index).padStart(4, "0")}`;

/** Each branch rewrites the body of a function of its own, except for the planted rivals. */
export function generateCrowd(count) {
  const functions = Math.ceil(count / FILES);
  const textOf = (file, fork, edit) => {
    const notes = Array.from({ length: fork }, (_, n) => `// Revision ${n + 1}\n`);
    const bodies = Array.from({ length: functions }, (_, n) => {
      const step = edit?.slot === n ? `${edit.by} * 2` : n;
      return `\nexport function step${file}_${n}(value: number): number {\n  return value + ${step};\n}\n`;
    });
    return [...notes, ...bodies].join("");
  };
  const commands = [];
  const commit = (fields) => commands.push(commitCommand({ time: EPOCH + commands.length * 60, ...fields }));
  for (let fork = 1; fork <= FORKS; fork++) {
    const changes = Array.from({ length: FILES }, (_, file) => writeCommand(pathOf(file), textOf(file, fork)));
    commit({ branch: "main", mark: fork, changes });
  }
  const planted = [];
  for (let index = 0; index < count; index++) {
    const [file, turn, fork] = [index % FILES, Math.floor(index / FILES), 1 + (index % FORKS)];
    const isRival = turn % RIVAL_EVERY === 1;
    if (isRival) planted.push(`${nameOf(index - FILES)} ${nameOf(index)}`);
    const text = textOf(file, fork, { slot: isRival ? turn - 1 : turn, by: index });
    commit({ branch: nameOf(index), from: `:${fork}`, changes: [writeCommand(pathOf(file), text)] });
  }
  const path = scratchDir("crowd");
  git(path, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  fastImport(path, commands);
  return { path, planted };
}

/** The first matrix, with default settings, of ten times `branches` branches that all edit the same few files. */
export async function crowd({ branches }) {
  const count = branches * 10;
  const { path, planted } = generateCrowd(count);
  const sharing = Math.round((count * (count / FILES - 1)) / 2);
  report("crowd", `${count} branches on ${FILES} files: ${sharing} pairs share a file, and ${planted.length} a line`);
  await withService(path, async (service) => {
    const { result, ms } = await timed(() => service.post("/matrix", { base_ref: "main", refs: ["agent/*"] }));
    const peak = service.peakMegabytes();
    const unfinished = result.warnings.find(({ code }) => code.startsWith("analysis_") || code === "pairs_truncated");
    const failure = result.error || result.unchecked[0] || unfinished?.message;
    if (failure) throw new Error(`the matrix is incomplete: ${failure}`);
    const found = new Set(result.pairs.map(({ ref_a, ref_b }) => `${ref_a} ${ref_b}`));
    const hits = planted.filter((pair) => found.has(pair)).length;
    const others = found.size - hits + result.base_conflicts.length;
    report("crowd, matrix", `${(ms / 1000).toFixed(1)} s`);
    report("crowd, peak memory", `${peak.toFixed(0)} MB`, { text: "under 1000", met: peak < 1000 });
    report("crowd, pairs", `${hits} of ${planted.length} planted, and ${others} others`, {
      text: "exactly those planted",
      met: hits === planted.length && others === 0,
    });
  });
}
