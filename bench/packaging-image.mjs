// Follows the Dockerfile in plain folders, for machines that have no Docker engine.
import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";

const linesOf = (file) => readFileSync(file, "utf8").replaceAll("\\\n", " ").split("\n");

/**
 * Gives the last stage's root folder, variables and health check. The machine's own Node and programs stand in for
 * the base image and for what apt would install.
 */
export function buildImage(source, newFolder, env) {
  const context = linesOf(join(source, ".dockerignore")).flatMap((line) => (line[0] === "!" ? [line.slice(1)] : []));
  const stages = new Map();
  let stage;

  function copy(words) {
    const from = words[0].startsWith("--from=") ? stages.get(words.shift().slice("--from=".length)).root : source;
    const target = words.pop();
    for (const path of words) {
      if (from === source && !context.includes(path)) throw new Error(`.dockerignore leaves out ${path}`);
      const to = posix.resolve(stage.workdir, target, target.endsWith("/") ? basename(path) : "");
      cpSync(join(from, path), join(stage.root, to), { recursive: true, verbatimSymlinks: true });
    }
  }

  const steps = {
    FROM([, , name]) {
      stage = { root: newFolder("stage"), workdir: "/", env: {} };
      stages.set(name, stage);
    },
    WORKDIR([path]) {
      stage.workdir = path;
      mkdirSync(join(stage.root, path), { recursive: true });
    },
    RUN(words) {
      if (words[0] !== "apt-get") execSync(words.join(" "), { cwd: join(stage.root, stage.workdir), env });
    },
    COPY: copy,
    ENV: (words) => Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split("=")))),
    HEALTHCHECK(words) {
      stage.healthCheck = JSON.parse(words.slice(words.indexOf("CMD") + 1).join(" "));
    },
  };
  for (const [instruction, ...words] of linesOf(join(source, "Dockerfile")).map((line) => line.trim().split(/ +/))) {
    steps[instruction]?.(words);
  }
  return stage;
}
