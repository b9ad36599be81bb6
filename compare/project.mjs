// The small project that every history starts from. It has few names and keys, so that random edits meet.

export const tsFunction = (name, factor) =>
  `export function ${name}(amount: number): number {\n  const rate = ${factor};\n  return Math.round(amount * rate);\n}\n`;

export const pyFunction = (name, factor) =>
  `def ${name}(amount):\n    rate = ${factor}\n    return round(amount * rate)\n`;

export const FIRST_FILES = {
  "src/billing.ts": ["netPrice", "taxFor", "shippingFor"].map((name, index) => tsFunction(name, index + 2)).join("\n"),
  "src/checkout.ts": `import { netPrice } from "./billing";

export function checkout(amount: number): number {
  const fee = 3;
  return netPrice(amount) + fee;
}
`,
  "src/store.ts": "export interface Store {\n  load(id: string): string;\n}\n",
  "src/routes.ts": `import express from "express";

const app = express();
app.get("/api/orders", (_request, response) => response.json([]));
`,
  "worker/__init__.py": "",
  "worker/rates.py": ["net_rate", "tax_rate", "ship_rate"]
    .map((name, index) => pyFunction(name, index + 2))
    .join("\n\n"),
  "worker/jobs.py":
    "from worker.rates import net_rate\n\n\ndef run(amount):\n    fee = 3\n    return net_rate(amount) + fee\n",
  "worker/settings.py": "POOL_SIZE = 5\nTIMEOUT = 30\nRETRIES = 3\nPAGE_SIZE = 50\nWORKERS = 2\n",
  "config/app.json": `${JSON.stringify({ pool_size: 5, timeout: 30, retries: 3, page_size: 50, workers: 2 }, null, 2)}\n`,
  "deploy/values.yaml": "pool_size: 5\ntimeout: 30\nretries: 3\npage_size: 50\nworkers: 2\n",
  "migrations/0001_orders.sql": "CREATE TABLE orders (id INTEGER PRIMARY KEY);\n",
  "docs/guide.md": "# Shop\n\nOrders are kept for 30 days.\n\n## Limits\n\nA cart holds 50 items.\n",
};

export const CLAIMS = [...Object.keys(FIRST_FILES), "src/", "worker/", "src/*.ts", "**/*.{json,yaml}", "docs"];
