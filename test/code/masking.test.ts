import { expect, test } from "vitest";
import { maskSecrets, maskStrings } from "../../src/code/secrets.js";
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
  expect(maskSecrets(line, "a.ts")).toBe(masked);
});

test.each([
  [".env", "DB_PASSWORD=hunter2\r\nPORT=80\r\n", "DB_PASSWORD=***\r\nPORT=80\r\n"],
  [".env", "STORE=postgres://app:hunter2@db/x", "STORE=***"],
  [".env", "PORT=80 # was sk-hunter0000", "PORT=80 # was ***"],
  ["a.json", '  "password": "hunter2",\n  "port": 80', '  "password": "***",\n  "port": 80'],
  ["a.yaml", "secrets:\n  db: hunter2\nport: 80", "secrets:\n  db: ***\nport: 80"],
  ["a.yaml", "password: |\n  hunter2\n\n  hunter3", "password: |\n  ***\n\n  ***"],
  ["a.yaml", "- name: DB_PASSWORD\n  value: hunter2", "- name: DB_PASSWORD\n  value: ***"],
  ["a.ini", "[credentials]\ndb = hunter2\n[web]\nport = 80", "[credentials]\ndb = ***\n[web]\nport = 80"],
  ["a.properties", "db.password hunter2", "db.password ***"],
  ["pom.xml", "<password>hunter2</password>", "<password>***"],
  ["Dockerfile", "ENV DB_PASSWORD hunter2", "ENV DB_PASSWORD ***"],
  ["run.sh", "login --password hunter2", "login --password ***"],
  ["id.pem", "-----BEGIN KEY-----\nhunter2=\n-----END KEY-----\nend", "*** KEY-----\n***\n-----END KEY-----\nend"],
  ["a.py", 'SECRET = """hunter2"""', 'SECRET = """***"""'],
  ["a.py", "PIN = 1234  # password: hunter2", "PIN = ***  # password: ***"],
  ["a.rb", 'password = "hunter2 and the rest was cu', 'password = "***'],
  [undefined, "token: hunter2", "token: ***"],
])("in %s, %j is quoted as %j", (path, text, masked) => {
  expect(maskSecrets(text, path)).toBe(masked);
  expect(maskSecrets(masked, path)).toBe(masked);
});

test.each([
  ["a.ts", "const token = await readToken(base64EncodedHeader);"],
  ["a.rs", "fn find<'a>(key: &str) {"],
  ["README.md", "Don't share a password. See https://example.com/docs"],
  ["a.yaml", "image: node:20\nports:\n  - 80"],
  ["a.ts", `// it's ${"\\d".repeat(200)}`],
])("in %s, a line with no secret is kept", (path, text) => {
  expect(maskSecrets(text, path)).toBe(text);
});

test("no logical rule quotes a secret", async () => {
  const file = (edits) => ({ "keys.ts": lines(edits).replace(/^line/gm, "//") });
  const [a, b] = [file({ 1: 'const API_KEY = "hunter2";' }), file({ 20: 'const API_KEY = "hunter3";' })];
  const { findings } = await analyse({ base: file({}), a, b });
  expect(findings.map(({ rule }) => rule)).toContain("duplicate_definition");
  expect(JSON.stringify(findings)).not.toContain("hunter");
});
