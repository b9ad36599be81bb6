import { type Conflict, Resolution } from "../../model/conflict.js";

/** One thing that a person can do about a conflict. */
export interface Option {
  option: Resolution | "task";
  when: string;
  /** For a POSIX shell. */
  command: string;
}

const WHEN: Record<Option["option"], string> = {
  fixed: "Choose this once the two changes have been reconciled.",
  accepted: "Choose this if the clash is real, and work may go on in spite of it.",
  false_positive: "Choose this if the two changes do not really clash.",
  task: "Choose this to have an agent reconcile them. The new task is not blocked; the rest wait until you resolve.",
};

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Who a note is from, and how its reader reaches the service. */
export interface Addressing {
  reporter: string;
  publicUrl: string;
  needsToken?: boolean;
}

function curl({ needsToken }: Addressing, method: string, url: string, body: object): string {
  const lines = [`curl -sS -X ${method} ${quoted(url)}`, "-H 'Content-Type: application/json'"];
  if (needsToken) lines.push('-H "Authorization: Bearer $DECONFLICT_TOKEN_SECRET"');
  return [...lines, `-d ${quoted(JSON.stringify(body))}`].join(" \\\n  ");
}

export function optionsFor({ conflict_id, repo, revision }: Conflict, to: Addressing): Option[] {
  const base = to.publicUrl.replace(/\/+$/, "");
  const id = encodeURIComponent(conflict_id);
  const task = { title: `Reconcile conflict ${conflict_id}`, resolves: [conflict_id] };
  return [
    ...Resolution.options.map((resolution) => ({
      option: resolution,
      when: WHEN[resolution],
      command: curl(to, "POST", `${base}/conflicts/${id}/resolve`, {
        actor: "YOUR NAME",
        resolution,
        revision,
        note: "",
      }),
    })),
    {
      option: "task",
      when: WHEN.task,
      command: curl(to, "PUT", `${base}/tasks/fix-${id}?${new URLSearchParams({ repo })}`, task),
    },
  ];
}
