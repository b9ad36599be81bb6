import { expect, test } from "vitest";
import { holdsSettings, readAssignments } from "../../src/code/contradictions/read.js";
import { lockEntriesOf } from "../../src/code/locks/entries.js";

test.each([
  ["Cargo.lock", '[[package]]\nname = "a"\nversion = "1.0.0"\n', ["a 1.0.0"]],
  ["composer.lock", `${" ".repeat(12)}"name": "a/b",\n`, ["a/b"]],
  ["yarn.lock", '"a@^1", "a@^1.2":\n', ['"a@^1", "a@^1.2"']],
])("%s is read with spaces at the ends of its lines", (path, text, key) => {
  expect(lockEntriesOf(path, text.replaceAll("\n", " \t\r\n"))[0]?.key).toEqual(key);
});

test.each(["SETUP.INI", "app.Properties", "prod.ENV"])("%s is read whatever the case of its ending", (path) => {
  expect(holdsSettings(path)).toBe(true);
  expect(readAssignments(path, "port=8080\n")).toMatchObject([{ name: "port", value: "8080" }]);
});
