import type { ViewProps } from "../route.js";

export function ConflictsView(_props: ViewProps) {
  return <h1>Conflicts</h1>;
}
