import { useState } from "preact/hooks";
import type { Conflict, ResolvedConflict } from "../../model/conflict.js";
import type { Identity } from "../../model/identity.js";
import { ApiError, get, post } from "../api.js";
import { Problem, plural, Quiet, Section } from "../parts.js";

const RESOLUTIONS = {
  fixed: "Fixed: the work has been changed",
  accepted: "Accepted: it is real, and we go ahead",
  false_positive: "False positive: there is no conflict",
};

const TIMEOUT_MS = 60_000;
const CHANGED = "The clashing lines have changed since you opened this page. Read them again before you decide.";
const REFUSED = "Nothing was resolved: the clashing lines changed after you began. Read them again, then decide.";

interface ResolveFormProps {
  conflict: Conflict;
  me: Identity;
  othersWithCause: number;
  wholeCause: boolean;
  /** Gets the answer, or nothing when the page turned out to be out of date. */
  onAnswer(resolved?: ResolvedConflict): void;
}

function tooLate({ resolved_by, resolution, absent_reason }: Conflict, error: unknown): string {
  const ending = resolution
    ? `${resolved_by} has already resolved this conflict as ${resolution.replace("_", " ")}`
    : `this conflict has cleared${absent_reason ? `, since ${absent_reason}` : ""}`;
  // A decision whose answer was lost may be the very one that ended it.
  const fate =
    error && !(error instanceof ApiError) ? "No answer to your decision arrived" : "Your decision was not recorded";
  return `${fate}: ${ending}. Your note is kept here until you leave the page.`;
}

export function ResolveForm({ conflict, me, othersWithCause, wholeCause, onAnswer }: ResolveFormProps) {
  const path = `conflicts/${encodeURIComponent(conflict.conflict_id)}`;
  const [stage, setStage] = useState<"untouched" | "begun" | "sending" | "sent">("untouched");
  /** The revision that the reader has seen. Lines that arrive while they type do not move it. */
  const [seen, setSeen] = useState(conflict.revision);
  const [error, setError] = useState<unknown>();
  const isOpen = conflict.status === "open";
  if (stage === "sent" && !isOpen) setStage("untouched");
  if (!isOpen && (stage === "untouched" || stage === "sent")) return null;
  if (me.role !== "reviewer" && stage === "untouched") {
    return (
      <Section title="Resolve">
        <Quiet>Resolving needs the reviewer role.</Quiet>
      </Section>
    );
  }

  function edit(): void {
    setError(undefined);
    if (stage !== "untouched" && stage !== "sent") return;
    setStage("begun");
    setSeen(conflict.revision);
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (stage === "sending" || stage === "sent") return;
    const { whole_cause, ...fields } = Object.fromEntries(new FormData(event.target as HTMLFormElement));
    const decision = { ...fields, revision: Math.min(seen, conflict.revision), whole_cause: whole_cause !== undefined };
    setStage("sending");
    setError(undefined);
    try {
      onAnswer(await post<ResolvedConflict>(`${path}/resolve`, decision, AbortSignal.timeout(TIMEOUT_MS)));
      setStage("sent");
    } catch (failure) {
      const hasChanged = failure instanceof ApiError && failure.code === "conflict_changed";
      if (hasChanged) setSeen((await get<Conflict>(path).catch(() => conflict)).revision);
      setError(hasChanged ? new ApiError(REFUSED, failure.status) : failure);
      setStage("begun");
      onAnswer();
    }
  }

  const isLate = !isOpen && stage === "begun";
  return (
    <Section title="Resolve">
      <Quiet>This ends the conflict and lifts its blocks. It changes no code.</Quiet>
      <form class="resolve" onSubmit={submit} onInput={edit}>
        <fieldset>
          <legend>Resolution</legend>
          {Object.entries(RESOLUTIONS).map(([value, text]) => (
            <label key={value} class="choice">
              <input type="radio" name="resolution" value={value} required />
              {text}
            </label>
          ))}
        </fieldset>
        {me.name === "" && (
          <label>
            <span>Your name</span>
            <input name="actor" required pattern=".*\S.*" autocomplete="name" />
          </label>
        )}
        <label>
          <span>Note</span>
          <textarea name="note" rows={3} />
        </label>
        {othersWithCause > 0 && (
          <label class="choice">
            <input type="checkbox" name="whole_cause" defaultChecked={wholeCause} />
            Also resolve {plural(othersWithCause, "other conflict")} with the same cause
          </label>
        )}
        {isOpen && conflict.revision > seen && (
          <p class="banner" role="alert">
            {CHANGED}{" "}
            <button type="button" class="link" onClick={() => setSeen(conflict.revision)}>
              I have read them
            </button>
          </p>
        )}
        <Problem error={isLate ? new Error(tooLate(conflict, error)) : error} />
        <button type="submit" class="primary" disabled={isLate} aria-busy={stage === "sending"}>
          Resolve
        </button>
      </form>
    </Section>
  );
}
