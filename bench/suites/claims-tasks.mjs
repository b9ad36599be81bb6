import { seededRandom } from "../support/random.mjs";

const FILES_PER_TASK = 10;
const TASKS_PER_PACKAGE = 20;
const MODULES_PER_PACKAGE = 200;

/**
 * In-progress tasks in a repository that grows with their number, so the share that overlap stays the same.
 * Of the entries, 2% are directories, 2% globs, 2% files that a package's tasks tend to share, and the rest other files.
 */
export function generateTasks(count) {
  const below = seededRandom(3);
  return Array.from({ length: count }, (_, n) => {
    const root = `packages/p${below(Math.ceil(count / TASKS_PER_PACKAGE))}`;
    const files = new Set();
    while (files.size < FILES_PER_TASK) files.add(entry(root, below));
    return { id: `task-${n}`, status: "in_progress", files: [...files] };
  });
}

function entry(root, below) {
  const module = `${root}/src/module${below(MODULES_PER_PACKAGE)}`;
  const roll = below(100);
  if (roll < 2) return below(2) === 0 ? module : `${module}/`;
  if (roll < 3) return `${module}/**/*.{ts,tsx}`;
  if (roll < 4) return `${root}/**/file${below(100)}.*`;
  if (roll < 6) return `${root}/${["package.json", "README.md", "src/index.ts"][below(3)]}`;
  return `${module}/file${below(100)}.${["ts", "tsx", "test.ts", "css"][below(4, 2)]}`;
}

export function tasksOnOneFile(count) {
  return Array.from({ length: count }, (_, n) => ({ id: `task-${n}`, status: "in_progress", files: ["package.json"] }));
}
