import { describe, expect, test } from "vitest";
import { LANGUAGES, sourceKindOf } from "../../../src/code/languages/registry.js";
import { packFacts, unpackFacts } from "../../../src/code/packed-facts.js";
import { parseHere } from "../../../src/code/parse.js";
import { analyse, breaksOf } from "../../support/logical.js";

const RULES = ["signature_mismatch", "missing_symbol", "duplicate_definition", "unimplemented_member"];

function scopesNamedIn(value) {
  if (typeof value !== "object" || value === null) return [];
  const own = [value.scope, value.parent].filter((index) => typeof index === "number");
  return [...own, ...Object.values(value).flatMap(scopesNamedIn)];
}

describe.each(LANGUAGES.map(({ name }) => name))("%s", async (name) => {
  const { examples, sample } = await import(`./${name}.contract.ts`);
  const read = (text: string) => parseHere(text, sourceKindOf(sample.path).extension);

  test.each(RULES)("finds a %s whichever side comes first, and quotes both", async (rule) => {
    const { base, a, b, symbol } = examples[rule];
    const { findings } = await analyse({ base, a, b });
    const finding = findings.find((each) => each.rule === rule);
    expect(finding).toMatchObject({ severity: "high", symbol });
    expect(new Set(finding.evidence.map(({ ref }) => ref))).toEqual(new Set(["a", "b"]));
    expect(await breaksOf({ base, a: b, b: a })).toContain(`high ${rule} ${symbol}`);
  });

  test.each(RULES)("finds no %s when one side meets only an unrelated change", async (rule) => {
    const { base, a, b } = examples[rule];
    for (const side of [a, b])
      expect(await breaksOf({ base, a: side, b: { [`apart/${sample.path}`]: sample.text } })).toEqual([]);
  });

  test("gives facts that are whole, and plain JSON", async () => {
    const facts = await read(sample.text);
    expect(facts.damaged).toBe(false);
    expect(facts.uses.length).toBeGreaterThan(0);
    expect(JSON.parse(JSON.stringify(facts))).toEqual(facts);
    expect(scopesNamedIn(facts).filter((index) => !facts.scopes[index])).toEqual([]);
    const lines = [...facts.uses, ...facts.scopes.flatMap(({ definitions }) => definitions)].map(({ line }) => line);
    expect(lines.filter((line) => line < 1 || line > sample.text.split("\n").length)).toEqual([]);
  });

  test("gives facts that come back the same from being packed", async () => {
    const sources = Object.values(examples).flatMap(({ base, a, b }) => [base, a, b].flatMap(Object.entries));
    for (const [path, text] of [[sample.path, sample.text], ...sources].filter(
      ([path, text]) => text && sourceKindOf(path),
    )) {
      const facts = await parseHere(text, sourceKindOf(path).extension);
      expect({ ...unpackFacts(packFacts(facts)) }).toEqual(facts);
    }
  });

  test("reads CRLF and a byte-order mark like the plain file", async () => {
    const keysOf = async (text) => (await read(text)).uses.map(({ key, line }) => [key, line]);
    expect(await keysOf(`\ufeff${sample.text.replaceAll("\n", "\r\n")}`)).toEqual(await keysOf(sample.text));
  });

  test("survives a file that is cut short anywhere, or nested very deeply", async () => {
    for (let length = 0; length < sample.text.length; length += 23)
      expect(await read(sample.text.slice(0, length))).toBeDefined();
    expect((await read(`${sample.text}\n)))} def (`)).damaged).toBe(true);
    const deep = await read(`x = ${"(".repeat(20_000)}1${")".repeat(20_000)}\n`);
    expect(deep === undefined || Array.isArray(deep.scopes)).toBe(true);
  });
});
