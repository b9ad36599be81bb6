import type { ViewProps } from "../route.js";

export function HomeView(_props: ViewProps) {
  return <h1>Overview</h1>;
}
