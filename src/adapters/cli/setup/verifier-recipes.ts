import { textAt } from "./files.js";
import type { SetupSite } from "./site.js";

/** A verifier as the config file takes it, and the program that it needs. */
export interface VerifierRecipe {
  program: string;
  entry: { name: string; run: string; setup?: string; [key: string]: unknown };
}

/** A manifest's text; empty when it is not tracked or cannot be read. */
type Manifests = (path: string) => string;

const JUNIT = { format: "junit", file: "report.xml" };
const SCRIPTS = ["typecheck", "type-check", "test"];
const MANAGERS = [
  { program: "pnpm", lock: "pnpm-lock.yaml", setup: "pnpm install --frozen-lockfile" },
  { program: "yarn", lock: "yarn.lock", setup: "yarn install --frozen-lockfile" },
  { program: "bun", lock: "bun.lock", setup: "bun install --frozen-lockfile" },
  { program: "npm", lock: "package-lock.json", setup: "npm ci" },
];

function packageIn(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

function node(read: Manifests, files: string[]): VerifierRecipe[] {
  const { scripts, dependencies, devDependencies, workspaces } = packageIn(read("package.json"));
  const manager = MANAGERS.find(({ lock }) => files.includes(lock));
  const program = manager?.program ?? "npm";
  const installs = [dependencies, devDependencies, workspaces].some((each) => Object.keys(Object(each)).length > 0);
  const setup = installs && {
    setup: manager?.setup ?? "npm install",
    setup_files: ["**/package.json", ...(manager ? [manager.lock] : [])],
  };
  return SCRIPTS.flatMap((name) => {
    const script: unknown = Object(scripts)[name];
    if (typeof script !== "string" || script.includes("no test specified")) return [];
    const report = /^vitest(?: run)?$/.test(script.trim()) && {
      run: "node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile.junit=report.xml",
      report: JUNIT,
    };
    return { program, entry: { name, ...setup, run: `${program} run ${name}`, ...report, env: { CI: "1" } } };
  });
}

function python(read: Manifests, files: string[]): VerifierRecipe[] {
  const tests = files.filter((path) => /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/.test(path));
  if (tests.length === 0) return [];
  const requirements = files.filter((path) => /^requirements(?:[-_](?:dev|tests?))?\.txt$/.test(path));
  const manifests = [...requirements, ...["pyproject.toml", "setup.py", "setup.cfg"].filter(read)];
  const usesUnittest = tests
    .slice(0, 20)
    .every((path) => /\bunittest\b/.test(read(path)) || !/def test/.test(read(path)));
  const needsMore = manifests.some((path) => /pytest|dependencies|install_requires/.test(read(path)));
  if (usesUnittest && !needsMore && requirements.length === 0) {
    // Discovery does not enter a folder that is no package.
    const [folder] = ["tests", "test"].filter(
      (name) => tests.some((path) => path.startsWith(`${name}/`)) && !files.includes(`${name}/__init__.py`),
    );
    const run = `python3 -m unittest${folder ? ` discover -s ${folder}` : ""}`;
    return [{ program: "python3", entry: { name: "unittest", run } }];
  }
  const isPackage = read("setup.py") !== "" || /^\[(?:project|build-system)\]/m.test(read("pyproject.toml"));
  const wanted = ["pytest", ...requirements.map((path) => `-r ${path}`), ...(isPackage ? ["-e ."] : [])];
  const entry = {
    name: "pytest",
    setup: `python3 -m venv .venv && .venv/bin/pip install ${wanted.join(" ")}`,
    ...(manifests.length > 0 && { setup_files: manifests }),
    run: ".venv/bin/python -m pytest --continue-on-collection-errors --junitxml=report.xml",
    report: JUNIT,
  };
  return [{ program: "python3", entry }];
}

function go(read: Manifests, files: string[]): VerifierRecipe[] {
  if (!read("go.mod")) return [];
  const downloads = /^require\b/m.test(read("go.mod")) && !files.includes("vendor/modules.txt");
  const setup = downloads && { setup: "go mod download", setup_files: ["go.mod", "go.sum"] };
  return [{ program: "go", entry: { name: "go", ...setup, run: "go test ./..." } }];
}

function cargo(read: Manifests, files: string[]): VerifierRecipe[] {
  if (!read("Cargo.toml")) return [];
  const isLocked = files.includes("Cargo.lock");
  const downloads = !isLocked || /^source = /m.test(read("Cargo.lock"));
  const setup = downloads && { setup: "cargo fetch", setup_files: ["**/Cargo.toml", "Cargo.lock"] };
  const run = `cargo test${isLocked ? " --locked" : ""} --offline --workspace --no-fail-fast --message-format short`;
  return [{ program: "cargo", entry: { name: "cargo", ...setup, run, keep: ["target"] } }];
}

/** From the manifests at the root. No text of theirs enters a command. */
export function verifierRecipes({ root, files }: SetupSite): VerifierRecipe[] {
  const tracked = new Set(files);
  function read(path: string): string {
    try {
      return tracked.has(path) ? textAt(root, path) : "";
    } catch {
      return "";
    }
  }
  return [node, python, go, cargo].flatMap((recipes) => recipes(read, files));
}
