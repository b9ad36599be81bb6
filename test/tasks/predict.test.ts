import { expect, test } from "vitest";
import { contentsOf } from "../../src/tasks/predict/contents.js";
import { FileIndex } from "../../src/tasks/predict/file-index.js";
import { movesAmong } from "../../src/tasks/predict/moves.js";
import { predict } from "../../src/tasks/predict/predict.js";
import { scopeOf, termsOf } from "../../src/tasks/predict/words.js";

// Ties go to the first path of the alphabet, so each test expects a later one.
function indexOf(files: Record<string, string>, ...commits: [string, ...string[]][]) {
  const index = new FileIndex();
  for (const [path, text] of Object.entries(files)) index.put(path, true, contentsOf(text));
  for (const [subject, ...paths] of commits) index.history.add({ subject, paths, added: [], deleted: [] });
  return index;
}

const pathsOf = (title: string, index: FileIndex) => predict(title, index).map(({ path }) => path);
const sweep = Array.from({ length: 40 }, (_, n) => `gone/${n}.ts`);

test("a title's scope counts for more than its other words", () => {
  const index = indexOf({ "client/send.ts": "", "server/send.ts": "" });
  expect(pathsOf("fix(server): send to the client", index)[0]).toBe("server/send.ts");
  expect(pathsOf("client: send to the server", index)[0]).toBe("client/send.ts");
  expect(["feat(cart)!: x", "net/http: x", "fix: x", "See https://a.invalid", ""].map(scopeOf)).toEqual([
    ["cart"],
    ["net", "http"],
    [],
    [],
    [],
  ]);
});

test("two words meet a name that joins them", () => {
  expect(pathsOf("Raise the rate limits", indexOf({ "a.go": "", "ratelimit.go": "" }))).toEqual(["ratelimit.go"]);
  const index = indexOf({ "a/net.ts": "rate(limit)", "b/net.ts": "rate_limit()" });
  expect(pathsOf("Raise the net rate limit", index)[0]).toBe("b/net.ts");
});

test("a word counts for more where the code repeats it, also after a file is replaced", () => {
  const index = indexOf({ "a/cart.ts": "coupon", "b/cart.ts": "coupon(coupon, coupons)", "c/cart.ts": "coupon" });
  expect(pathsOf("Expire cart coupons", index)[0]).toBe("b/cart.ts");
  index.put("a/cart.ts", true, contentsOf("price"));
  expect(pathsOf("Expire cart coupons", index)).toEqual(["b/cart.ts", "c/cart.ts", "a/cart.ts"]);
  expect(Object.fromEntries(termsOf("cart item cart total", 2))).toEqual({ cart: 2, item: 1 });
});

test("files that change with the best one, use it or lie beside it come next", () => {
  const files = { "a/x.ts": "", "m/invoice.ts": "", "z/x.ts": "" };
  const together = indexOf(files, ["One", "z/x.ts", "m/invoice.ts"], ["Two", "a/x.ts", "gone.ts"], ["Three"]);
  together.history.add({ subject: "Format", paths: [...Object.keys(files), ...sweep], added: [], deleted: [] });
  expect(pathsOf("Round invoices", together)).toEqual(["m/invoice.ts", "z/x.ts", "a/x.ts"]);
  const users = indexOf({ "a/x.ts": "round", "m/bill.ts": "def invoice", "z/x.ts": "round", "z/y.ts": "" });
  users.put("z/x.ts", true, contentsOf("round(bill)"));
  expect(pathsOf("Round invoices", users)).toEqual(["m/bill.ts", "z/x.ts", "a/x.ts"]);
  const beside = indexOf({ "a/x.ts": "round", "m/invoice.ts": "", "m/x.ts": "round" });
  expect(pathsOf("Round invoices", beside).slice(1)).toEqual(["m/x.ts", "a/x.ts"]);
});

test("a sweep makes its files recent, but its subject points at none", () => {
  const index = indexOf({ "a/cart.ts": "", "b/cart.ts": "" }, ["Reformat", "b/cart.ts", ...sweep]);
  expect(pathsOf("Empty the cart", index)[0]).toBe("b/cart.ts");
  expect(pathsOf("Reformat", index)).toEqual([]);
  index.history.add({ subject: "Drop", paths: sweep, added: [], deleted: sweep });
  expect([...index.history.trails.keys()]).toEqual(["b/cart.ts"]);
});

test("a move is a deleted and an added path that alone share an ending", () => {
  expect(movesAmong(["a/index.ts", "b/index.ts", "c.ts"], ["p/b/index.ts", "p/a/index.ts", "p/c.ts"])).toEqual([
    ["a/index.ts", "p/a/index.ts"],
    ["b/index.ts", "p/b/index.ts"],
    ["c.ts", "p/c.ts"],
  ]);
  expect(movesAmong(["a/index.ts", "old.ts"], ["b/index.ts", "c/index.ts", "new.ts"])).toEqual([]);
});
