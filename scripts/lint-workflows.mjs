// Lints action.yml, and the workflows in docs/cli.md, with actionlint.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { IN_CI, provide } from "./programs.mjs";
import { ROOT } from "./setup.mjs";

const ACTIONLINT = { commands: ["actionlint"], conda: "actionlint" };

const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** actionlint reads only the inputs and outputs of an action, so its steps are linted as a workflow's. */
function asWorkflow({ inputs, outputs, runs }) {
  const mapped = (entries, valueFor) =>
    Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, valueFor(entry)]));
  return stringify({
    on: { workflow_call: { inputs: mapped(inputs, () => ({ type: "string" })) } },
    jobs: { action: { "runs-on": "ubuntu-latest", outputs: mapped(outputs, ({ value }) => value), steps: runs.steps } },
  });
}

function lint(program, workflows) {
  const dir = mkdtempSync(join(tmpdir(), "deconflict-lint-"));
  try {
    // It finds a project, and so the local action, by these two folders.
    for (const folder of [".git", ".github/workflows"]) mkdirSync(join(dir, folder), { recursive: true });
    cpSync(join(ROOT, "action.yml"), join(dir, "action.yml"));
    for (const [name, text] of Object.entries(workflows))
      writeFileSync(join(dir, ".github/workflows", `${name}.yml`), text);
    const { status, stdout, stderr } = spawnSync(program, [], { cwd: dir, encoding: "utf8" });
    return { status, output: `${stdout}${stderr}` };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

const program = provide(ACTIONLINT);
if (!program) {
  console.error("deconflict: actionlint is not on PATH; install it, or micromamba, with which this script fetches it");
  process.exit(IN_CI ? 1 : 0);
}

const action = asWorkflow(parse(read("action.yml")));
const documented = [...read("docs/cli.md").matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) =>
  text.replace(/uses: \S+\/deconflict@\S+/, "uses: ./"),
);
if (documented.length === 0) fail("deconflict: docs/cli.md has no workflow");

const real = lint(program, { action, ...Object.fromEntries(documented.map((text, n) => [`docs-${n + 1}`, text])) });
if (real.status !== 0) fail(real.output);

const misspelt = lint(program, {
  action: action.replace("inputs.token", "inputs.tokken"),
  docs: documented[0].replace("logical:", "logicall:"),
});
if (misspelt.status !== 1 || !["tokken", "logicall"].every((word) => misspelt.output.includes(`"${word}"`)))
  fail(`deconflict: actionlint let a misspelt input pass\n${misspelt.output}`);
console.log("action.yml and the documented workflows pass, and misspelt copies fail");
