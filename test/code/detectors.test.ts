import { expect, test } from "vitest";
import { isAnalysed } from "../../src/code/detectors.js";

test.each([
  "app.js",
  "src/lib.rs",
  "go.mod",
  "config/app.yaml",
  ".env.production",
  "setup.cfg",
  "app.properties",
  "db/migrations/002_users.sql",
  "db/migrate/20240101120000_users.rb",
])("a logical rule reads %s", (path) => {
  expect(isAnalysed(path)).toBe(true);
});

test.each(["README.md", "logo.png", "main.swift", "queries/users.sql", "package-lock.json", "Cargo.lock"])(
  "no logical rule reads %s",
  (path) => {
    expect(isAnalysed(path)).toBe(false);
  },
);
