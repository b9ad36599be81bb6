import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { renderNote } from "../../src/adapters/files/escalation-note.js";
import { optionsFor } from "../../src/adapters/files/escalation-options.js";
import { noteName } from "../../src/adapters/files/escalations.js";

const AT = "2026-03-01T23:59:00.000Z";
const PIECES = [
  ..."`\n\r|*_\\'\" \t\u202e",
  "```",
  "~~~",
  "\n# ",
  "<b>",
  "[x](y)",
  "http://x",
  "www.x.io",
  "a@b.io",
  "&lt;",
];
const awkward = fc.array(fc.constantFrom(...PIECES, "$HOME", "../", "word"), { minLength: 1 }).map((p) => p.join(""));

function reportWith(text: string, status: string) {
  const conflict = { conflict_id: "cf-1", repo: text };
  const side = { task_id: text, title: text, agent: text, ref: text, commit: "abcd", completed_at: AT };
  return {
    ...conflict,
    ...Object.fromEntries(
      ["description", "symbol", "recommendation", "resolved_by", "resolution_note", "absent_reason"].map((key) => [
        key,
        text,
      ]),
    ),
    status,
    resolution: "fixed",
    rule: "merge_conflict",
    severity: "high",
    priority: "high",
    reporter: "marco",
    first_seen: AT,
    escalated_at: AT,
    files: [text],
    sides: [{ ref: text }, side],
    evidence: [{ ref: text, sha: "abcd", path: text, line: 3, text }],
    blocks: [{ wp_id: text, title: text, via: text }],
    how_to_resolve: optionsFor(conflict, { publicUrl: "http://127.0.0.1:7420" }),
  };
}

/** The lines that a CommonMark renderer would read as markup: those outside fences, less their code spans. */
function markup(note: string): string[] {
  const outside: string[] = [];
  let fence: number | undefined;
  for (const line of note.split(/\r\n?|\n/)) {
    const [, ticks = "", rest = ""] = /^ {0,3}(`{3,})([^`]*)$/.exec(line) ?? [];
    if (fence === undefined && ticks) fence = ticks.length;
    else if (fence === undefined) outside.push(line.replace(/(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)/g, ""));
    else if (ticks.length >= fence && rest.trim() === "") fence = undefined;
  }
  return outside;
}

test.each(["open", "resolved"])("no text changes the structure of a note that is %s", (status) => {
  const shape = (text: string) =>
    markup(renderNote(reportWith(text, status))).map((line) => line.match(/^-|[`*_~#<[|\\&@\u202e]|:\/\/|www\./g));
  fc.assert(
    fc.property(awkward, (text) => void expect(shape(text)).toEqual(shape("plain"))),
    { seed: 1, numRuns: 300 },
  );
});

test("a note says why the clash is no longer present", () => {
  const note = renderNote({ ...reportWith("plain", "open"), still_present: false, absent_reason: "task A has failed" });
  expect(note).toContain("**The clash is no longer present.** The reason: task A has failed.");
});

test("a shell hands curl exactly the URL and the body", () => {
  const text = 'o\'Neil "$HOME" `id` \\ &?#\n';
  const [fixed, , , task] = optionsFor({ conflict_id: "cf-1", repo: text }, { reporter: text, publicUrl: "http://h/" });
  const argumentsOf = ({ command }) =>
    execFileSync("sh", ["-c", `curl() { printf '%s\\0' "$@"; }; ${command}`], { encoding: "utf8" }).split("\0");
  expect(argumentsOf(fixed)).toContain("http://h/conflicts/cf-1/resolve");
  expect(JSON.parse(argumentsOf(fixed).at(-2))).toEqual({ actor: "YOUR NAME", resolution: "fixed", note: "" });
  expect(new URL(argumentsOf(task)[3]).searchParams.get("repo")).toBe(text);
});

test("no text steers a note's name", () => {
  expect(noteName(AT, "marco", "cf-1")).toBe("INB-20260301-marco-conflict-cf-1.md");
  fc.assert(
    fc.property(awkward, (text) => /^INB-20260301-[\w.-]{1,100}\.md$/.test(noteName(AT, text, text))),
    { seed: 1 },
  );
});
