import type { ViewProps } from "../route.js";

export function HistoryView(_props: ViewProps) {
  return <h1>History</h1>;
}
