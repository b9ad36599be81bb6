import type { ViewProps } from "../route.js";

export function FleetView(_props: ViewProps) {
  return <h1>Fleet</h1>;
}
