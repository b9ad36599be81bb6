const users = (parameters: string) => ({ "src/users.ts": `export function getUser(${parameters}) {}\n` });
const caller = { "src/report.ts": 'import { getUser } from "./users.js";\ngetUser("7");\n' };
const gap = "\n// one\n// two\n// three\n";
const total = "export const total = 1;";

export const examples = {
  signature_mismatch: { base: users("id: string"), a: users("id: string, org: string"), b: caller, symbol: "getUser" },
  signature_changed: { base: users("id: string"), a: users("id: string, all = false"), b: caller, symbol: "getUser" },
  missing_symbol: {
    base: users("id: string"),
    a: { "src/users.ts": "export function findUser(id: string) {}\n" },
    b: caller,
    symbol: "getUser",
  },
  duplicate_definition: {
    base: { "src/cart.ts": gap },
    a: { "src/cart.ts": total + gap },
    b: { "src/cart.ts": gap + total },
    symbol: "total",
  },
  unimplemented_member: {
    base: { "src/store.ts": "export interface Store { get(): string }\n" },
    a: { "src/store.ts": "export interface Store { get(): string; clear(): void }\n" },
    b: {
      "src/disk.ts": 'import type { Store } from "./store";\nclass Disk implements Store { get() { return ""; } }\n',
    },
    symbol: "clear",
  },
};

export const sample = {
  path: "src/sample.tsx",
  text: `import React, { type ReactNode } from "react";
import * as prices from "./prices.js";
export * from "./labels.js";
export type * as kinds from "./kinds.js";

export enum Size { Small, Large = Small + 2 }
export namespace Limits.Cart { export const most = 9; }
declare global { interface Window { shop: string } }

type Flags<T> = { [K in keyof T]?: T[K] extends Array<infer E> ? E : never };
interface Priced { price(count?: number): number; readonly sku: string }
interface Pick2 {
  <T>(list: T[]): T
  <T, U>(list: T[], other: U): U
}

export abstract class Item<T = unknown> implements Priced {
  static made = 0;
  #tags: string[] = [];
  constructor(readonly sku: string, private flags?: Flags<T>) { Item.made++; }
  abstract price(count?: number): number;
  get tags() { return this.#tags; }
  set tags(tags: string[]) { this.#tags = tags; }
}

export function sum(items: Priced[]): number;
export function sum(items: Priced[], tax: number): number;
export function sum(items: Priced[], tax = 0) {
  let total = 0;
  for (const { sku, ...rest } of items) total += prices.of(sku, rest) * (1 + tax);
  return total;
}

export default async function Page({ title = "", children }: { title?: string; children: ReactNode }) {
  try {
    const { Table } = await import("./table.js");
    return <Table size={Size.Large} {...{ title }}><b>{children}</b></Table>;
  } catch (error) {
    return <React.Fragment>{String(error)}</React.Fragment>;
  }
}
`,
};
