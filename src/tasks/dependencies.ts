import type { Warning } from "../model/finding.js";
import type { Task } from "../model/task.js";
import { shown, WarningList } from "./warnings.js";

const NAMED_IN_A_CYCLE = 20;

interface Visit {
  task: Task;
  order: number;
  /** The earliest open visit that this one leads back to. */
  earliest: number;
  nextEdge: number;
  open: boolean;
}

/**
 * Each group of tasks that all wait for one another, with sorted ids. This is Tarjan's algorithm, with a stack of its
 * own so that a chain of any length fits.
 */
export function cyclesAmong(tasks: Task[]): string[][] {
  const waiting = new Map(tasks.filter((task) => task.blocked_by.length > 0).map((task) => [task.id, task]));
  const visits = new Map<string, Visit>();
  const trail: Visit[] = [];
  const open: Visit[] = [];
  const cycles: string[][] = [];

  function enter(task: Task): void {
    const visit = { task, order: visits.size, earliest: visits.size, nextEdge: 0, open: true };
    visits.set(task.id, visit);
    trail.push(visit);
    open.push(visit);
  }

  function follow(visit: Visit, id: string): void {
    const [seen, task] = [visits.get(id), waiting.get(id)];
    if (seen?.open) visit.earliest = Math.min(visit.earliest, seen.order);
    else if (!seen && task) enter(task);
  }

  function leave(visit: Visit): void {
    trail.pop();
    const parent = trail.at(-1);
    if (parent) parent.earliest = Math.min(parent.earliest, visit.earliest);
    if (visit.earliest < visit.order) return;
    const group = open.splice(open.lastIndexOf(visit));
    for (const member of group) member.open = false;
    if (group.length > 1 || visit.task.blocked_by.includes(visit.task.id)) {
      cycles.push(group.map((member) => member.task.id).sort());
    }
  }

  for (const task of waiting.values()) {
    if (!visits.has(task.id)) enter(task);
    for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
      const id = visit.task.blocked_by[visit.nextEdge++];
      if (id === undefined) leave(visit);
      else follow(visit, id);
    }
  }
  return cycles.sort(([a = ""], [b = ""]) => (a < b ? -1 : 1));
}

function describeCycle(ids: string[]): string {
  if (ids.length === 1) return `dependency cycle: task ${shown(ids[0])} waits for itself`;
  const rest = ids.length > NAMED_IN_A_CYCLE ? ` and ${ids.length - NAMED_IN_A_CYCLE} more` : "";
  return `dependency cycle: tasks ${ids.slice(0, NAMED_IN_A_CYCLE).map(shown).join(", ")}${rest} wait for one another`;
}

export function dependencyWarnings(tasks: Task[]): Warning[] {
  const known = new Set(tasks.map((task) => task.id));
  const warnings = new WarningList();
  for (const { id, blocked_by } of tasks) {
    for (const blocker of blocked_by) {
      if (known.has(blocker)) continue;
      warnings.add("unknown_dependency", () => `task ${shown(id)} waits for the unknown id ${shown(blocker)}`);
    }
  }
  for (const cycle of cyclesAmong(tasks)) warnings.add("dependency_cycle", describeCycle(cycle));
  return warnings.all;
}
