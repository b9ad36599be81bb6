import { digestOf } from "../../base/canonical.js";
import { code, fenced, link, prose } from "../../base/markdown.js";
import { oneLine, someOf } from "../../base/wording.js";
import { describeCoverage } from "../../model/coverage-text.js";
import type { Evidence } from "../../model/finding.js";
import type { CommitStatus } from "../../model/forge.js";
import type { PullStanding } from "./standings.js";

export const MARKER = "<!-- deconflict -->";

/** Together these keep a comment well under GitHub's 65,536 characters. */
const SECTION_CHARS = 40_000;
const QUOTATIONS = 6;
const QUOTED_CHARS = 1500;

type Collision = PullStanding["collisions"][number];

/** It names no commit, so that it stays the same while the target moves. */
export function statusOf({ target, stoppedBy, error, collisions, coverage }: PullStanding): CommitStatus {
  if (stoppedBy)
    return { state: "failure", description: oneLine(`Cannot land on ${target}: conflict in ${someOf(stoppedBy)}`) };
  if (error) return { state: "error", description: oneLine(`Could not be inspected against ${target} (${error})`) };
  const rivals = [...new Set(collisions.flatMap(({ rival }) => rival?.number ?? []))].sort((a, b) => a - b);
  const rules = [...new Set(collisions.flatMap(({ rival, finding }) => (rival ? [] : finding.rule)))];
  const parts = [
    rules.length > 0 ? `Merges into ${target}, but may break it (${someOf(rules)})` : `Can land on ${target}`,
    rivals.length > 0 && `clashes with ${someOf(rivals.map((number) => `#${number}`))}`,
    !coverage.complete && "some files were not inspected",
  ];
  return { state: "success", description: oneLine(parts.filter(Boolean).join("; ")) };
}

function quotation({ ref, path, line, text }: Evidence): string[] {
  const shown = text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text;
  return [`On ${code(ref)}, in ${code(path)}${line > 0 ? `, line ${line}` : ""}:`, fenced(shown)];
}

function section({ name, target }: PullStanding, { finding, rival }: Collision): string {
  const { severity, rule, description, evidence, actions = [], recommendation } = finding;
  const steps = actions.filter(({ ref }) => ref === name);
  return [
    `#### With ${rival ? link(`#${rival.number}`, rival.url) : code(target)}: ${code(rule)}, ${severity}`,
    `Found: ${prose(description)}`,
    ...evidence.slice(0, QUOTATIONS).flatMap(quotation),
    ...(evidence.length > QUOTATIONS ? [`And ${evidence.length - QUOTATIONS} more quotations.`] : []),
    ...(steps.length > 0 ? steps : [{ text: recommendation, command: undefined }]).flatMap(({ text, command }) => [
      `What to do: ${prose(text)}`,
      ...(command ? [fenced(command, "sh")] : []),
    ]),
  ].join("\n\n");
}

function headline({ target, stoppedBy, collisions }: PullStanding): string {
  if (stoppedBy) return `**This pull request cannot land on ${code(target)}.**`;
  if (collisions.length === 0) return "**The conflicts that were reported here have ended.**";
  return collisions.some(({ rival }) => !rival)
    ? `**This pull request merges into ${code(target)}, but may break it.**`
    : "**This pull request collides with other open ones.** Whichever lands later will have to adapt.";
}

/** Text from users appears only through `code`, `prose` and `fenced`, and never starts a line. `digest` ignores lines that only shift. */
export function commentOf(standing: PullStanding): { body: string; digest: string } {
  const { collisions, coverage } = standing;
  const sections: string[] = [];
  for (const collision of collisions) {
    const text = section(standing, collision);
    if (sections.join().length + text.length > SECTION_CHARS) break;
    sections.push(text);
  }
  const more = collisions.length - sections.length;
  const parts = [
    MARKER,
    headline(standing),
    ...sections,
    ...(more > 0 ? [`And ${more} more, which there is no room for here.`] : []),
    `Deconflict: ${prose(describeCoverage(coverage, collisions.length === 0))}.`,
  ];
  const essence = collisions.map(({ rival, finding: { rule, severity, symbol, evidence } }) => [
    [rival?.number ?? 0, rule, severity, symbol],
    evidence.map(({ ref, path, text }) => [ref, path, text]),
  ]);
  return { body: parts.join("\n\n"), digest: digestOf([headline(standing), essence]) };
}
