import type { ViewProps } from "../route.js";

export function WorkView(_props: ViewProps) {
  return <h1>Work</h1>;
}
