import type { MarkdownBoard } from "./board.js";

const FILE_NAME = /^(\d[\w.]*)-(\w+)-PLAN\.md$/i;
const PHASE_NUMBER = /^(?:[a-z]+-)?(\d+(?:\.\d+)?[a-z]?)(?:-|$)/i;

const padded = (part: string) => part.replace(/^\d(?!\d)/, "0$&");
const phaseOf = (name: string) => padded(PHASE_NUMBER.exec(name)?.[1] ?? name.split("-")[0] ?? "");

/** Plans name one another as `02-01`, `2-1`, `02-tags-01`, `02-01-PLAN.md`, or `01` within a phase. */
function planId(typed: string, ownPhase: string): string {
  const name = typed.replace(/-PLAN(?:\.md)?$/i, "");
  const [, phase, plan] = /^(?:(.+)-|(\d+)\.)?\d+[a-z]?$/i.test(name) ? (/^(?:(.+)[-.])?(\w+)$/.exec(name) ?? []) : [];
  if (plan === undefined) return name;
  return `${phase === undefined || /^p(?:lan)?$/i.test(phase) ? ownPhase : phaseOf(phase)}-${padded(plan)}`;
}

function objectiveOf(body: string): string | undefined {
  const start = body.indexOf("<objective>");
  const end = body.indexOf("</objective>", start);
  return start < 0 || end < 0 ? undefined : body.slice(start + "<objective>".length, end).trim();
}

export const gsd: MarkdownBoard = {
  name: "GSD",

  read({ front, body, name }) {
    const [, filePhase, filePlan] = FILE_NAME.exec(name) ?? [];
    // Summaries and reports have a phase and a plan too.
    const isPlan = /PLAN\.md$/i.test(name) || ["files_modified", "depends_on", "wave"].some((key) => front.has(key));
    if (!front.has("phase") || !isPlan || /SUMMARY\.md$/i.test(name)) return [];
    const phase = phaseOf(filePhase ?? front.text("phase") ?? "");
    const plan = filePlan ?? front.text("plan");
    if (plan === undefined) return [];
    const objective = objectiveOf(body);
    const task = {
      id: planId(plan, phase),
      title: front.text("title") ?? objective?.split("\n", 1)[0],
      description: objective ?? body,
      status: front.text("status"),
      files: front.list("files_modified"),
      blocked_by: front.list("depends_on").map((typed) => planId(typed, phase)),
    };
    return [{ line: 1, task }];
  },

  // GSD writes a summary beside each plan that it has carried out.
  link: (tasks, paths) =>
    tasks.map(({ path, task }) => {
      const summary = path.replace(/PLAN\.md$/i, "SUMMARY.md");
      return summary !== path && paths.has(summary) ? { ...task, status: "completed" } : task;
    }),
};
