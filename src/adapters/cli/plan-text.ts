import type { Plan } from "../../model/fleet.js";
import { type Line, styled, table } from "./terminal.js";
import { warningLines } from "./verdict-text.js";

export function planLines({ waves, waiting, deferred, unchecked, predicted, warnings }: Plan): Line[] {
  const [unknown, guessed] = [new Set(unchecked), new Set(predicted)];
  const rows = waves.flatMap((ids, index) => {
    const number = `Wave ${index + 1}`;
    const name = index === 0 ? "Start now" : number;
    const groups: [string, string[]][] = [
      [name, ids.filter((id) => !unknown.has(id) && !guessed.has(id))],
      [`${name}, by predicted files`, ids.filter((id) => guessed.has(id))],
      [`${number}, unchecked`, ids.filter((id) => unknown.has(id))],
    ];
    return groups.flatMap(([label, members]) => (members.length > 0 ? [[label, members.join(", ")]] : []));
  });
  const later = deferred.map(({ task_id, wave, reason }) => [`  ${task_id}`, `wave ${wave + 1}`, reason]);
  const held = waiting.map(({ task_id, reason }) => [`  ${task_id}`, reason]);
  return [
    ...(rows.length > 0 ? table(rows) : ["No task can start."]),
    ...section("Deferred", later),
    ...section("Waiting", held),
    ...warningLines(warnings),
  ];
}

function section(heading: string, rows: string[][]): Line[] {
  return rows.length > 0 ? ["", styled("heading", heading), ...table(rows)] : [];
}
