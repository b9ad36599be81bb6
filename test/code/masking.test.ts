import { expect, test } from "vitest";
import { maskStrings } from "../../src/code/secrets.js";
import { analyse } from "../support/logical.js";
import { lines } from "../support/repo.js";

test.each([
  ['SECRET_KEY = "hunter2"', 'SECRET_KEY = "***"'],
  ['const DBPASS: string = "hunter2";', 'const DBPASS: string = "***";'],
  ['get(url, auth=("bob", "hunter2"))', 'get(url, auth=("***", "***"))'],
  ['fetch("/users?token=hunter2")', 'fetch("***")'],
  ['import { getToken } from "./users";', 'import { getToken } from "./users";'],
])("%s is quoted as %s", (line, masked) => {
  expect(maskStrings(line)).toBe(masked);
});

test("no logical rule quotes a secret", async () => {
  const file = (edits) => ({ "keys.ts": lines(edits).replace(/^line/gm, "//") });
  const [a, b] = [file({ 1: 'const API_KEY = "hunter2";' }), file({ 20: 'const API_KEY = "hunter3";' })];
  const { findings } = await analyse({ base: file({}), a, b });
  expect(findings.map(({ rule }) => rule)).toContain("duplicate_definition");
  expect(JSON.stringify(findings)).not.toContain("hunter");
});
