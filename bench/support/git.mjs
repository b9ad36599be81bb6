import { execFileSync } from "node:child_process";
import { devNull } from "node:os";

/** No user or system config, and a fixed identity. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_AUTHOR_NAME: "Bench",
  GIT_AUTHOR_EMAIL: "bench@example.invalid",
  GIT_COMMITTER_NAME: "Bench",
  GIT_COMMITTER_EMAIL: "bench@example.invalid",
  LC_ALL: "C",
};

/** Input and output are Latin-1, one character a byte, so any path or file content passes through unchanged. */
export function gitOutput(dir, args, input) {
  const options = { cwd: dir, env: GIT_ENV, input, encoding: "latin1", stdio: "pipe", maxBuffer: 2 ** 28 };
  return execFileSync("git", args, options);
}

export function git(dir, args, input) {
  return gitOutput(dir, args, input).trim();
}

/** One commit in `git fast-import`'s language. `changes` are its file commands. */
export function commitCommand({ branch, from, mark, time, changes }) {
  return [
    `commit refs/heads/${branch}\n`,
    mark ? `mark :${mark}\n` : "",
    `committer Bench <bench@example.invalid> ${time} +0000\n`,
    dataCommand(branch),
    from ? `from ${from}\n` : "",
    ...changes,
  ].join("");
}

export function writeCommand(path, content, mode = "100644") {
  return `M ${mode} inline ${path}\n${dataCommand(content)}`;
}

function dataCommand(text) {
  return `data ${text.length}\n${text}\n`;
}

export function fastImport(dir, commands) {
  git(dir, ["fast-import", "--quiet"], commands.join(""));
}
