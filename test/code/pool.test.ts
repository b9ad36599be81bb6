import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parseHere } from "../../src/code/parse.js";
import { ParserPool, type PoolOptions } from "../../src/code/pool.js";

function poolOf(threads: number, options?: Partial<PoolOptions>): ParserPool {
  const pool = new ParserPool(threads, options);
  onTestFinished(() => pool.close());
  return pool;
}

function folder(): string {
  const dir = mkdtempSync(join(tmpdir(), "deconflict-pool-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A pool whose one thread runs `fault` on its first `times` tries at the text "bad", and otherwise echoes the text. */
function faultyPool(fault: string, times: number, options?: Partial<PoolOptions>) {
  const dir = folder();
  const [file, log] = [join(dir, "worker.mjs"), join(dir, "tries")];
  writeFileSync(
    file,
    `import { appendFileSync, readFileSync } from "node:fs";
    import { packFacts } from "${new URL("../../dist/code/packed-facts.js", import.meta.url)}";
    export default ({ text }) => {
      if (text === "bad") {
        appendFileSync(${JSON.stringify(log)}, "x");
        if (readFileSync(${JSON.stringify(log)}).length <= ${times}) { ${fault} }
      }
      return packFacts({ notes: { text }, scopes: [], uses: [] });
    };`,
  );
  return { pool: poolOf(1, { ...options, worker: pathToFileURL(file) }), tries: () => readFileSync(log).length };
}

describe("ParserPool", () => {
  it("gives the facts that a parse in this thread gives", async () => {
    const pool = poolOf(2);
    const files = [0, 1, 2, 3].flatMap((n): [string, string][] => [
      [`export function twice${n}(value: number) { return add(value, value); }\n`, ".ts"],
      [`def twice${n}(value):\n    return add(value, value)\n`, ".py"],
    ]);
    const facts = await Promise.all(files.map((file) => pool.parse(...file)));
    expect(facts).toEqual(await Promise.all(files.map((file) => parseHere(...file))));
    expect(facts.at(-1)?.scopes.flatMap(({ definitions }) => definitions.map(({ name }) => name))).toContain("twice3");
    expect(await pool.parse("words", ".txt")).toBeUndefined();
  });

  it("starts further threads only while many files wait", async () => {
    const file = join(folder(), "worker.mjs");
    writeFileSync(
      file,
      `import { threadId } from "node:worker_threads";
      export default () => new Promise((resolve) => setTimeout(resolve, 20, String(threadId)));`,
    );
    const pool = poolOf(2, { worker: pathToFileURL(file) });
    const threadsFor = async (length) => new Set(await Promise.all(Array.from({ length }, () => pool.run({})))).size;
    expect(await threadsFor(5)).toBe(1);
    await vi.waitFor(async () => expect(await threadsFor(60)).toBe(2), 20_000);
    expect(await threadsFor(5)).toBe(1);
  });

  it("lets no file wait for good behind a slow one", async () => {
    const file = join(folder(), "worker.mjs");
    writeFileSync(file, "export default ({ hangs }) => (hangs ? new Promise(() => {}) : 'done');");
    const pool = poolOf(2, { worker: pathToFileURL(file), hangMs: 600_000 });
    pool.run({ hangs: true }).catch(() => {});
    expect(await pool.run({})).toBe("done");
  });

  it("retries a file once after a crash", async () => {
    const { pool, tries } = faultyPool("process.exit(3);", 1);
    expect(await pool.parse("bad", ".ts")).toEqual({ notes: { text: "bad" }, scopes: [], uses: [] });
    expect(tries()).toBe(2);
  });

  it.each([
    ["exits", "process.exit(3);", {}, /failed: .*3/],
    ["throws", "throw new Error('no luck');", {}, /failed: no luck/],
    ["fills its heap", "for (const all = []; ; ) all.push({ at: all.length });", { heapMb: 32 }, /memory/],
    ["hangs", "for (;;);", { hangMs: 2500 }, /no answer in 2500 ms/],
  ])("rejects a file whose thread %s twice, and still parses the next", async (_, fault, options, message) => {
    const { pool, tries } = faultyPool(fault, 9, options);
    const [bad, good] = [pool.parse("bad", ".ts"), pool.parse("good", ".ts")];
    await expect(bad).rejects.toThrow(message);
    expect(await good).toEqual({ notes: { text: "good" }, scopes: [], uses: [] });
    expect(tries()).toBe(2);
  });

  it("rejects when the worker cannot be loaded", async () => {
    const pool = poolOf(1, { worker: pathToFileURL(join(folder(), "absent.mjs")) });
    await expect(pool.parse("", ".ts")).rejects.toThrow(/absent\.mjs/);
  });

  it("rejects the files that are left when it closes", async () => {
    const { pool } = faultyPool("for (;;);", 9);
    await pool.parse("good", ".ts");
    const left = Promise.allSettled([pool.parse("bad", ".ts"), pool.parse("good", ".ts")]);
    await pool.close();
    expect((await left).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  });

  it("lets the process end without being closed", async () => {
    const script = join(folder(), "script.mjs");
    writeFileSync(
      script,
      `import { ParserPool } from "${new URL("../../dist/code/pool.js", import.meta.url)}";
      const pool = new ParserPool(3);
      const facts = await Promise.all(["a = 1", "b = 2"].map((text) => pool.parse(text, ".py")));
      console.log(facts.map(({ damaged }) => damaged).join());`,
    );
    expect((await promisify(execFile)(process.execPath, [script])).stdout).toBe("false,false\n");
  });
});
