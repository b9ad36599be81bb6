import type { ViewProps } from "../route.js";

export function TasksView(_props: ViewProps) {
  return <h1>Tasks</h1>;
}
