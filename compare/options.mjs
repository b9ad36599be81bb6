import { resolve } from "node:path";
import { parseArgs } from "node:util";

const LAST_RELEASE = "740fcc8";

const USAGE = `Usage: npm run compare -- [COMMIT] [options]

Runs COMMIT (default: the last release, ${LAST_RELEASE}) beside the working tree, and shows where they differ.
A built checkout's folder may stand for COMMIT.

  --seed N        the first seed (default: 1)
  --runs N        how many seeds (default: 8)
  --steps N       the steps of each run (default: 60)
  --jobs N        how many runs at once (default: 4)
  --flag=FLAG     a flag for the working tree's service only, as in --flag=--logical=off; repeatable
  --ignore REGEX  leave out the differences whose line matches, and go on past them; repeatable
  --keep-going    go on after the stored state has diverged
  --settle MS     how long a service must be still to count as settled (default: 1500)
  --tree DIR      a built checkout to run in place of the working tree
  --verbose       print every step and whole values, and keep the repositories and data folders`;

const OPTIONS = {
  seed: { type: "string", default: "1" },
  runs: { type: "string", default: "8" },
  steps: { type: "string", default: "60" },
  jobs: { type: "string", default: "4" },
  settle: { type: "string", default: "1500" },
  flag: { type: "string", multiple: true, default: [] },
  ignore: { type: "string", multiple: true, default: [] },
  "keep-going": { type: "boolean" },
  tree: { type: "string" },
  verbose: { type: "boolean" },
  help: { type: "boolean", short: "h" },
};

/** npm runs a script in the package's folder, but the user's paths start where they typed the command. */
export const callersPath = (path) => resolve(process.env.INIT_CWD ?? ".", path);

function parse() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length > 1) throw new Error("give at most one commit");
  const count = (name) => {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0`);
    return [name, Number(values[name])];
  };
  return {
    ...values,
    ...Object.fromEntries(["seed", "runs", "steps", "jobs", "settle"].map(count)),
    commit: positionals[0] ?? LAST_RELEASE,
    ignore: values.ignore.map((pattern) => new RegExp(pattern)),
    keepGoing: values["keep-going"],
    tree: values.tree && callersPath(values.tree),
  };
}

export function readOptions() {
  try {
    const options = parse();
    if (!options.help) return options;
    console.log(USAGE);
    process.exit(0);
  } catch (error) {
    console.error(`deconflict: ${error.message}\n${USAGE}`);
    process.exit(2);
  }
}
