import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Ajv2020 } from "ajv/dist/2020.js";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { provideClientGenerator } from "../../scripts/client-generator.mjs";
import { IN_CI } from "../../scripts/programs.mjs";
import { ROOT } from "../../scripts/setup.mjs";
import { apiDocument } from "../../src/adapters/http/api.js";
import { event } from "../../src/adapters/http/examples.js";
import { TypedEvent } from "../../src/adapters/http/typed-event.js";
import { tempDir } from "../support/repo.js";

const document = JSON.parse(JSON.stringify(apiDocument()));

test("minimal calls of a generated client compile, and wrong ones do not", { timeout: 300_000 }, async ({ skip }) => {
  const tools = provideClientGenerator();
  if (!tools && !IN_CI) skip("npm could not install openapi-typescript");
  expect(tools).toBeDefined();
  const cwd = tempDir();
  symlinkSync(join(tools, "node_modules"), join(cwd, "node_modules"));
  for (const file of ["package.json", "calls.ts"]) cpSync(join(ROOT, "test/http/client", file), join(cwd, file));
  writeFileSync(join(cwd, "openapi.json"), JSON.stringify(document));
  const faultsOf = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, { cwd }).then(
      () => "",
      ({ message, stdout }) => `${message}\n${stdout}`,
    );

  expect(await faultsOf("node_modules/openapi-typescript/bin/cli.js", "openapi.json", "-o", "api.ts")).toBe("");
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2023", "--module", "nodenext"];
  expect(await faultsOf(join(ROOT, "node_modules/typescript/bin/tsc"), ...options, "calls.ts")).toBe("");
});

test("the document still gives each default, and lets an export be any text", () => {
  expect(document.components.schemas.ClaimRequest.properties.ttl_seconds.description).toBe("`1800` by default");
  const { schema } = document.paths["/history"].get.responses[200].content["text/csv"];
  const fits = new Ajv2020({ strict: false }).compile(schema);
  expect(["seq,at\n", "", 1, {}].map((body) => fits(body))).toEqual([true, true, false, false]);
});

test.each(readdirSync(join(ROOT, "test/store/samples")))("the events of %s have the documented data", (name) => {
  const database = new Database(":memory:");
  database.exec(`PRAGMA foreign_keys = OFF; ${readFileSync(join(ROOT, "test/store/samples", name), "utf8")}`);
  const rows = database.prepare("SELECT type, data FROM events").all();
  database.close();
  expect(rows).not.toEqual([]);
  expect(
    rows.filter(({ type, data }) => TypedEvent.safeParse({ ...event, type, data: JSON.parse(data) }).error),
  ).toEqual([]);
});
