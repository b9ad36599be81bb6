import { Section } from "../parts.js";
import { href } from "../route.js";

export function HowToBegin() {
  const url = new URL(".", location.href).href;
  const steps = {
    "Say that a task is running:": `curl -X PUT ${url}tasks/example -d '{"status": "in_progress", "files": ["src/cart/"]}'`,
    "Check work before you hand it out:": `curl ${url}predispatch -d '{"topic_ref": "agent/a", "in_flight_refs": ["agent/*"]}'`,
    "Report finished work:": `curl ${url}completions -d '{"wp_id": "example", "agent": "agent-1", "commit_hash": "COMMIT"}'`,
  };
  return (
    <Section title="How to begin">
      <p>
        Linked worktrees are watched by default, and need nothing more. <a href={href("work")}>See what is in flight</a>
        , or go further:
      </p>
      <ol>
        {Object.entries(steps).map(([text, command]) => (
          <li key={text}>
            {text}
            <pre class="wrapped">{command}</pre>
          </li>
        ))}
      </ol>
      <p>
        Conflicts appear here as they are found. <a href="docs">The API reference</a> has every route.
      </p>
    </Section>
  );
}
