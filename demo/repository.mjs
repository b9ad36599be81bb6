// A small shop, and the branches that the demo's agents hand in.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";

const BASE = {
  "src/cart.ts": `export function addItem(items: string[], item: string): string[] {
  return [...items, item];
}
`,
  "src/format.ts": `export function formatPrice(cents: number): string {
  return String(cents / 100);
}

export function formatName(first: string, last: string): string {
  return [first, last].join(" ");
}

export function formatDate(date: Date): string {
  return date.toString();
}
`,
  "src/shipping.ts": `export function shippingCost(total: number): number {
  const fee = 490;
  return total >= 5000 ? 0 : fee;
}
`,
  "src/users.ts": `export function getUser(id: string) {
  return { id, path: "/users/" + id };
}
`,
};

/** Plain JavaScript, which Node runs with nothing installed. */
const TAX = {
  "billing/tax.mjs": `export function taxOn(cents) {
  return Math.floor(cents * 0.19);
}
`,
  "billing/tax.test.mjs": `import assert from "node:assert";
import { taxOn } from "./tax.mjs";

assert.strictEqual(taxOn(100), 19);
`,
};

export const TEST_COMMAND = 'for file in billing/*.test.mjs; do node "$file" || exit 1; done';

/** Each passes its tests, git merges them, and no name changes. */
export const TESTED_BRANCHES = {
  "agent/rounding": { "billing/tax.mjs": TAX["billing/tax.mjs"].replace("floor", "round") },
  "agent/invoices": {
    "billing/invoice.test.mjs": `import assert from "node:assert";
import { taxOn } from "./tax.mjs";

assert.strictEqual(taxOn(999), 189, "the tax on an invoice of 9.99 is 1.89");
`,
  },
};

const edit = (path, from, to) => ({ [path]: BASE[path].replace(from, to) });

export const BRANCHES = {
  "agent/prices": edit("src/format.ts", "String(cents / 100)", "(cents / 100).toFixed(2)"),
  "agent/dates": edit("src/format.ts", "date.toString()", "date.toISOString()"),
  "agent/free-shipping": edit("src/shipping.ts", "total >= 5000 ? 0 : fee", "total >= 2500 ? 0 : fee"),
  "agent/flat-shipping": edit("src/shipping.ts", "total >= 5000 ? 0 : fee", "total > 0 ? fee : 0"),
  "agent/organisations": {
    "src/users.ts": `export function getUser(id: string, org: string) {
  return { id, path: "/" + org + "/users/" + id };
}
`,
  },
  "agent/receipts": {
    "src/receipt.ts": `import { getUser } from "./users";

export function receiptLink(userId: string, order: string): string {
  const user = getUser(userId);
  return user.path + "/receipts/" + order;
}
`,
  },
};

/** The user's own git settings, such as hooks and signing, stay out of it. */
const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: devNull };

export function git(path, ...args) {
  const identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "-c", "maintenance.auto=false"];
  return execFileSync("git", [...identity, ...args], { cwd: path, env: ENV, encoding: "utf8", stdio: "pipe" }).trim();
}

function commit(path, files, message) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), content);
  }
  git(path, "add", "--all");
  git(path, "commit", "--quiet", "--message", message);
}

/** Makes the repository in a new folder, and returns its path. */
export function buildRepository(path) {
  mkdirSync(path);
  git(path, "init", "--quiet", "--initial-branch=main", "--template=");
  commit(path, { ...BASE, ...TAX }, "Open the shop");
  addBranches(path, BRANCHES);
  return path;
}

export function addBranches(path, branches) {
  for (const [branch, files] of Object.entries(branches)) {
    git(path, "checkout", "--quiet", "-b", branch, "main");
    commit(path, files, `Work on ${branch}`);
  }
  git(path, "checkout", "--quiet", "main");
}
