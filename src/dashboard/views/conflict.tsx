import type { ViewProps } from "../route.js";

export function ConflictView(_props: ViewProps) {
  return <h1>Conflict</h1>;
}
