import type { ViewProps } from "../route.js";

export function VerificationsView(_props: ViewProps) {
  return <h1>Verifications</h1>;
}
