// Checks the hook samples of the contract test against each client's own npm package, which it fetches into .cache.
// Usage: node scripts/check-hook-clients.mjs [CLIENT[@VERSION]]...
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { SAMPLES } from "../test/hooks/samples.mjs";
import { ROOT } from "./setup.mjs";

/** Unpacks the files that match `patterns`. Nothing of the package is installed or run. */
function fetched(spec, patterns) {
  const dir = join(ROOT, ".cache", "hook-clients", spec.replace(/\W+/g, "-"));
  const done = join(dir, "unpacked");
  if (existsSync(done)) return dir;
  mkdirSync(dir, { recursive: true });
  const archive = execFileSync("npm", ["pack", spec, "--silent", "--ignore-scripts"], { cwd: dir }).toString().trim();
  const wildcards = process.platform === "linux" ? ["--wildcards"] : [];
  execFileSync("tar", ["xzf", archive, ...wildcards, ...patterns], { cwd: dir });
  rmSync(join(dir, archive));
  writeFileSync(done, "");
  return dir;
}

/** Every input and output, each with its event. */
function messagesOf({ calls, outputs, denied }) {
  const eventAt = (moment) => calls.find((call) => call.moment === moment).input.hook_event_name;
  const answers = [
    ...Object.entries(outputs).flatMap(([at, value]) => [
      [at, value],
      [at, {}],
    ]),
    ["before_edit", denied],
  ];
  return [
    ...calls.map(({ input, shape }) => ({ event: input.hook_event_name, side: "input", value: input, shape })),
    ...answers.map(([moment, value]) => ({ event: eventAt(moment), side: "output", value })),
  ];
}

/** Compiles each message as a literal of its type. With a stray key it must fail, or the types did not load. */
function faultsByTypes(dir, messages, typeOf, toolTypeOf) {
  const typed = (type, value) => `(${JSON.stringify(value)}) satisfies ${type};`;
  const lines = messages.flatMap((message) => [
    "// @ts-expect-error",
    typed(typeOf(message), { ...message.value, no_such_key: 1 }),
    typed(typeOf(message), message.value),
    ...(message.shape ? [typed(toolTypeOf(message.shape), message.value.tool_input)] : []),
  ]);
  // JSON holds an enum as its text.
  const plain = `type Plain<T> = { [K in keyof T]: K extends "source" ? \`\${T[K] & string}\` : T[K] };`;
  writeFileSync(join(dir, "samples.ts"), [plain, ...lines].join("\n"));
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "preserve", types: [] };
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["samples.ts"] }));
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--project", dir];
  const { status, stdout, stderr } = spawnSync(process.execPath, tsc, { encoding: "utf8" });
  return status === 0 ? [] : [stdout + stderr];
}

function claudeCode(version, messages) {
  const dir = fetched(`@anthropic-ai/claude-agent-sdk@${version}`, ["*.d.ts"]);
  const typeOf = ({ event, side }) =>
    `import("./package/sdk.js").${side === "input" ? `${event}HookInput` : "SyncHookJSONOutput"}`;
  return faultsByTypes(dir, messages, typeOf, (shape) => `import("./package/sdk-tools.js").${shape}`);
}

function gemini(version, messages) {
  const dir = fetched(`@google/gemini-cli-core@${version}`, ["*.d.ts"]);
  const from = (path) => `import("./package/dist/src/${path}.js")`;
  const typeOf = ({ event, side }) => `Plain<${from("hooks/types")}.${event}${side === "input" ? "Input" : "Output"}>`;
  const files = { EditToolParams: "tools/edit", WriteFileToolParams: "tools/write-file" };
  return faultsByTypes(dir, messages, typeOf, (shape) => `${from(files[shape])}.${shape}`);
}

/** The program holds the JSON schemas of its hooks as text. */
function codex(version, messages) {
  const dir = fetched(`@openai/codex@${version}-linux-x64`, ["*/bin/codex"]);
  const program = readFileSync(join(dir, "package/vendor/x86_64-unknown-linux-musl/bin/codex"));
  return messages.flatMap(({ event, side, value }) => {
    const title = `${event.replace(/\B[A-Z]/g, "-$&").toLowerCase()}.command.${side}`;
    const at = program.indexOf(`"title": "${title}"`);
    if (at < 0) return `no schema ${title}`;
    const text = program.toString("utf8", program.lastIndexOf('{\n  "$schema"', at), program.indexOf("\n}", at) + 2);
    const schema = z.fromJSONSchema(JSON.parse(text));
    if (schema.safeParse({ ...value, no_such_key: 1 }).success) return `${title} takes anything`;
    const { error } = schema.safeParse(value);
    return error ? `${title}: ${z.prettifyError(error)}` : [];
  });
}

/** It publishes no types for hooks. Its SDK holds the code that runs them, in which each name is looked for. */
function cursor(version, messages) {
  const folder = join(fetched(`@cursor/sdk@${version}`, ["package/dist/esm/*.js"]), "package/dist/esm");
  const code = readdirSync(folder)
    .filter((name) => name.endsWith(".js"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .filter((text) => text.includes("preToolUse"))
    .join("\n");
  return messages.flatMap(({ event, side, value }) => {
    const [, check = ""] = new RegExp(`\\[\\w+\\.${event}\\]:\\w+=>(.*?),\\[\\w+\\.\\w+\\]:`).exec(code) ?? [];
    const names = Object.keys({ ...value, ...value.tool_input });
    const unknown = names.filter((name) => !new RegExp(`\\b${name}\\b`).test(side === "input" ? code : check));
    if (value.tool_name && !code.includes(`"${value.tool_name}"`)) unknown.push(value.tool_name);
    return unknown.map((name) => `the ${side} of ${event} has no ${name}`);
  });
}

const CHECKS = {
  "claude-code": [claudeCode, "0.3.358", "the types of @anthropic-ai/claude-agent-sdk"],
  codex: [codex, "0.177.3", "the JSON schemas in @openai/codex"],
  cursor: [cursor, "1.0.18", "field names only, in the code of @cursor/sdk"],
  gemini: [gemini, "0.61.0", "the types of @google/gemini-cli-core"],
};

for (const wanted of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  const [name, given] = wanted.split("@");
  if (!Object.hasOwn(CHECKS, name)) throw new Error(`unknown client '${name}'; use ${Object.keys(CHECKS).join(", ")}`);
  const [check, known, against] = CHECKS[name];
  const messages = messagesOf(SAMPLES[name]);
  const faults = check(given ?? known, messages);
  console.log(
    `${faults.length > 0 ? "FAILED" : "ok"} ${name}: ${messages.length} samples, ${against} ${given ?? known}`,
  );
  for (const fault of faults) console.log(`  ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
