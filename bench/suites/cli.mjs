import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { commitCommand, fastImport, GIT_ENV, git, writeCommand } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";

const MAIN = fileURLToPath(new URL("../../dist/main.js", import.meta.url));
const TARGET_MS = 500;

/** Each case's arguments, and the rules that it must report. */
const CASES = {
  "check-text": { args: ["main", "agent/notes"], rules: [] },
  "check-logical": { args: ["main", "agent/report"], rules: ["signature_mismatch"] },
  "check-logical-off": { args: ["main", "agent/report", "--logical", "off"], rules: [] },
};
export const CLI_CASES = Object.keys(CASES);

const price = (parameters) => `export function price(${parameters}): number {\n  return item.length;\n}\n`;
const caller = (args) => `import { price } from "./price.js";\n\nexport const total = price(${args});\n`;

/** After the branches fork, main gives `price` a second parameter. */
function smallRepository() {
  const dir = scratchDir("cli");
  git(dir, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  const commit = (branch, files, place = { from: ":1" }) => {
    const changes = Object.entries(files).map(([path, text]) => writeCommand(path, text));
    return commitCommand({ branch, time: 1_700_000_000, changes, ...place });
  };
  fastImport(dir, [
    commit("main", { "src/price.ts": price("item: string"), "src/cart.ts": caller('"tea"') }, { mark: 1 }),
    commit("agent/notes", { "NOTES.md": "Prices are in cents.\n" }),
    commit("agent/report", { "src/report.ts": caller('"jam"') }),
    commit("main", { "src/price.ts": price("item: string, tax: number"), "src/cart.ts": caller('"tea", 1') }),
  ]);
  return dir;
}

export async function cli({ only, repetitions }) {
  const cwd = smallRepository();
  const node = (args) => timed(() => spawnSync(process.execPath, args, { cwd, env: GIT_ENV, encoding: "utf8" }));
  const bare = await repeat(repetitions, async () => (await node(["--eval", ""])).ms);
  report("Node's own start", describeTimes(bare));
  for (const [name, { args, rules }] of Object.entries(CASES).filter(([name]) => only?.includes(name) ?? true)) {
    const times = await repeat(repetitions, async () => {
      const { result, ms } = await node([MAIN, "check", ...args, "--json"]);
      const found = result.status === 0 && JSON.parse(result.stdout).findings.map(({ rule }) => rule);
      if (String(found) !== String(rules))
        throw new Error(`${name} answered wrongly: ${result.stdout}${result.stderr}`);
      return ms;
    });
    const added = median(times) - median(bare);
    const target = { text: `adds under ${TARGET_MS} ms`, met: added < TARGET_MS };
    report(name, `${describeTimes(times)}, adds ${added.toFixed(0)} ms`, target);
  }
}
