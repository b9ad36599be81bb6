// The parsers that the project wrote itself. Each `read` must give a result or throw a DeconflictError.
import { callOf, HOOK_CLIENTS } from "../../dist/adapters/hooks/registry.js";
import { encodePath } from "../../dist/git/bytes.js";
import { CommitLog } from "../../dist/git/commit-log.js";
import { Diffs } from "../../dist/git/diffs.js";
import { failureOf } from "../../dist/git/failure.js";
import { Hunks } from "../../dist/git/hunks.js";
import { parseMerges } from "../../dist/git/merge-output.js";
import { Objects } from "../../dist/git/objects.js";
import { parseRegions } from "../../dist/git/regions.js";
import { DeconflictError, orThrow } from "../../dist/model/errors.js";
import { folderRows } from "../../dist/tasks/boards/folder.js";
import { ClaimIndex } from "../../dist/tasks/claims/claim-index.js";
import { claimMatcher } from "../../dist/tasks/claims/matcher.js";
import { readClaim, readTasks } from "../../dist/tasks/input.js";
import { readSignal } from "../../dist/tasks/signal.js";
import { readReport } from "../../dist/verify/commands/reports/registry.js";
import { TreePaths } from "../../dist/verify/commands/reports/tree-paths.js";
import { CWD, FILES, SAMPLES } from "../../test/hooks/samples.mjs";
import { BOARD_FILES, GIT_OUTPUT, GLOBS, OURS, reportsEndingIn, SIGNALS, THEIRS, TREE } from "./samples.mjs";

const roots = [CWD];
const sides = { ours: OURS, theirs: THEIRS };

/** The service refuses a body that is not JSON before these readers see it. */
function bodyOf(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new DeconflictError("invalid_json", "not JSON");
  }
}

function readGlobs(text) {
  const { paths } = readClaim(text.split("\n"), roots);
  const claims = [0, 1].map((half) => ({ id: `${half}`, files: paths.filter((_, at) => at % 2 === half) }));
  const index = new ClaimIndex(claims);
  return [index.pairs(10), [...index.against(["src/**/a*.ts"])], claimMatcher(paths)("src/a/b.ts")];
}

async function readFolder(text) {
  const [path, ...lines] = text.split("\n");
  const files = Object.entries({ "03-01-PLAN.md": BOARD_FILES["03-02-PLAN.md"], [path]: lines.join("\n") });
  return readTasks(await folderRows(files.map(([path, text]) => ({ path, text }))), roots);
}

/** A reader refuses with a plain Error, whose message its caller puts after the report's name. */
const report = (format, ending) => ({
  samples: reportsEndingIn(ending),
  async read(text) {
    const paths = new TreePaths(["src/a.ts", "a.py", "src/lib.rs", "main.go", "main.c"], CWD);
    return readReport(format, text, { paths, clean: (each) => each, pace: () => undefined }).catch((error) => {
      throw error.constructor === Error ? new DeconflictError("report_missing", error.message) : error;
    });
  },
});

const hook = (name, client) => ({
  samples: SAMPLES[name].calls.map(({ input }) => JSON.stringify(input)),
  read: (text) => callOf(client, bodyOf(text), async (path) => FILES[path]),
});

/** Stands in for a git that prints this text. */
const printing = (text) => ({
  inputs: { config: [], mergeOptions: [], infoAttributes: "", configuredAttributes: "" },
  flatTree: () => TREE,
  git: async () => ({ exitCode: 0, stdout: encodePath(text), stderr: "" }),
});

const GIT_READERS = {
  merge: (text) => parseMerges(encodePath(text), [sides, sides]),
  markers: (text) => parseRegions(encodePath(text), sides),
  changes: async (text) => orThrow(await new Diffs(printing(text)).one({ from: OURS, to: THEIRS })),
  async patch(text) {
    const hunks = new Hunks(printing(text), { blobsOrSizes: async (ids) => ids.map(() => 1) });
    return (await hunks.many([{ before: OURS, after: THEIRS }])).map(orThrow);
  },
  tree: (text) => new Objects(printing(text)).files(TREE),
  object: async (text) => (await new Objects(printing(text)).commits([OURS])).map(orThrow),
  commit: (text) => new CommitLog({ bodies: async () => [encodePath(text)] }).entry(OURS),
  errors: (stderr) => failureOf({ stderr, exitCode: 128 }).message,
};

export const TARGETS = {
  globs: { samples: GLOBS, read: readGlobs },
  boards: { samples: Object.values(BOARD_FILES), read: (text) => readTasks(text, roots) },
  "board-folders": {
    samples: Object.entries(BOARD_FILES).map(([path, text]) => `${path}\n${text}`),
    read: readFolder,
  },
  signals: { samples: SIGNALS, read: (text) => readSignal(bodyOf(text), { roots, now: new Date(0) }) },
  "report-lines": report("lines", ".txt"),
  "report-junit": report("junit", ".xml"),
  "report-sarif": report("sarif", ".sarif"),
  ...Object.fromEntries([...HOOK_CLIENTS].map(([name, client]) => [`hook-${name}`, hook(name, client)])),
  ...Object.fromEntries(
    Object.entries(GIT_READERS).map(([name, read]) => [`git-${name}`, { samples: GIT_OUTPUT[name], read }]),
  ),
};
