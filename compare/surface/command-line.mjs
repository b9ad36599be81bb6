// The commands, flags, variables and YAML keys of a build, found by running it.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { GIT_ENV } from "../../bench/support/git.mjs";

const WATCH_VARIABLES = new URL("watch-variables.mjs", import.meta.url).href;

/** How a flag may be given, by the bracket after it in the help. */
const FLAG_USES = { "": ["alone"], "<": ["value"], "[": ["alone", "value"] };

/** Everything that the command printed. */
function run(main, args, env) {
  const options = { env: { ...GIT_ENV, ...env }, input: "", encoding: "utf8", timeout: 60_000 };
  const { stdout, stderr } = spawnSync(process.execPath, ["--import", WATCH_VARIABLES, main, ...args], options);
  return stdout + stderr;
}

const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const section = (help, title) => help.split(`\n${title}:\n`)[1]?.split("\n\n")[0] ?? "";

export function commandRows(main, command = []) {
  const help = run(main, [...command, "--help"]);
  const flags = [...section(help, "Options").matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)(?: ([<[]))?/gm)].flatMap(
    ([, short, long, bracket]) => [
      ...FLAG_USES[bracket ?? ""].map((use) => `.${long}:${use}`),
      ...(short ? [`.${short}`] : []),
    ],
  );
  const operands = captures(help.split("\n")[0].replace(/ \[(options|command)\]/g, ""), / ([<[]\S+)/g).flatMap(
    (operand, index) => {
      const path = `.operand-${index + 1}`;
      return [operand.startsWith("<") ? `${path}!` : path, ...(operand.includes("...") ? [`${path}:many`] : [])];
    },
  );
  const children = captures(section(help, "Commands"), /^ {2}([\w-]+)/gm).filter((name) => name !== "help");
  return [
    [`${["deconflict", ...command].join(" ")} takes`, [...operands, ...flags]],
    ...children.flatMap((name) => commandRows(main, [...command, name])),
  ];
}

/** Start-up names the first key of a file that it does not know, and the file ends in one, so nothing is served. */
export function settingRows(main, folder, url) {
  const file = join(folder, "config.yaml");
  function startWith(keys) {
    writeFileSync(file, [...keys, "no_such_key"].map((key) => `${key}:\n`).join(""));
    return run(main, ["serve", "--config", file, "--port", "0", "--data-dir", join(folder, "unused")]);
  }
  const refusal = startWith([]);
  const served = captures(refusal, /^reads (\w+)$/gm);
  const variables = [...served, ...captures(run(main, ["mcp"], { DECONFLICT_URL: url }), /^reads (\w+)$/gm)];

  // The refusal lists the keys without their plurals, which the variables have.
  const named = /the keys are (.*)/.exec(refusal)?.[1].split(", ") ?? [];
  const keys = new Set([...named, ...served.map((name) => name.replace("DECONFLICT_", "").toLowerCase())]);
  let unknown;
  do unknown = /unknown key '(\w+)'/.exec(startWith(keys))?.[1];
  while (keys.delete(unknown));
  return [
    ["variables", variables.map((name) => `.${name}`)],
    ["YAML keys", unknown ? [...keys].map((key) => `.${key}`) : []],
  ];
}
