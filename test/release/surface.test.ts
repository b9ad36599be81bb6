import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { findBreaks } from "../../compare/surface/breaks.mjs";
import { listSurface } from "../../compare/surface/listing.mjs";
import { build } from "../support/process.js";

const HERE = new URL(".", import.meta.url);
const LISTINGS = readdirSync(HERE).filter((name) => name.endsWith(".txt"));
const read = (name: string) => readFileSync(new URL(name, HERE), "utf8");

describe("this build", () => {
  let current: string;
  beforeAll(async () => {
    build();
    current = await listSurface(fileURLToPath(new URL("../..", HERE)));
  });

  it.each(LISTINGS)("offers everything in %s, and requires nothing more", (name) => {
    expect(findBreaks(read(name), current)).toEqual([]);
  });
});

describe("a changed listing", () => {
  // Writing out every subject's schemas takes a second, so only those in question are kept.
  const kept =
    /^(@|POST \/(plan|merge-\w+) |GET \/conflicts |deconflict |variables|YAML|package values|mcp claim_task)/;
  const released = read("surface-0.1.0.txt")
    .split("\n")
    .filter((line) => kept.test(line))
    .join("\n");

  /** The breaks after one replacement in the line of one subject. */
  function breaksAfter(subject: string, from: string | RegExp, to: string) {
    const lines = released.split("\n").map((line) => (line.startsWith(`${subject}:`) ? line.replace(from, to) : line));
    expect(lines.join("\n")).not.toBe(released);
    return findBreaks(released, lines.join("\n"));
  }

  it.each([
    ["POST /plan takes", /.*/, "", "POST /plan takes: all is gone"],
    ["GET /conflicts takes", / \.query-agent\S*/g, "", "GET /conflicts takes: .query-agent is gone"],
    ["@TrainRequest", ".reorder:boolean", "", "POST /merge-train takes: .body.reorder is gone"],
    ["@TrainRequest", ".reorder:boolean", ".reorder:string", "POST /merge-train takes: .body.reorder:boolean is gone"],
    ["@TrainRequest", ".logical=off", "", "POST /merge-train takes: .body.logical=off is gone"],
    ["@TrainRequest", /$/, " .refs!", "POST /merge-train takes: .body.refs is now required"],
    ["@TrainRequest", /$/, " .why! .why:string", "POST /merge-train takes: .body.why is now required"],
    ["@Evidence", / \.line\S*/g, "", "POST /merge-gate gives: .200.findings[].evidence[].line is gone"],
    ["@GateVerdict", ".clean!", "", "POST /merge-gate gives: .200.clean may now be absent"],
    ["deconflict check takes", ".--json:alone", "", "deconflict check takes: .--json is gone"],
    [
      "deconflict conflicts takes",
      ".operand-1",
      ".operand-1!",
      "deconflict conflicts takes: .operand-1 is now required",
    ],
    ["variables", ".DECONFLICT_URL", "", "variables: .DECONFLICT_URL is gone"],
    ["YAML keys", ".repos", "", "YAML keys: .repos is gone"],
    ["package values", ".runGit:function", "", "package values: .runGit is gone"],
    ["mcp claim_task takes", / \.task_id\S*/g, "", "mcp claim_task takes: .task_id is gone"],
  ])("breaks when %s has %s replaced by '%s'", (subject, from, to, expected) => {
    expect(breaksAfter(subject, from, to)).toContain(expected);
  });

  it.each([
    ["@GateRequest", ".base_ref!", ""],
    ["@GateRequest", /$/, " .edits[].path! .edits[].path:string"],
    ["@GateVerdict", /$/, " .coverage! .coverage.complete:boolean"],
    ["@Conflict", /( \.source=\S+)+/, " .source:string"],
  ])("holds when %s has %s replaced by '%s'", (subject, from, to) => {
    expect(breaksAfter(subject, from, to)).toEqual([]);
  });
});
