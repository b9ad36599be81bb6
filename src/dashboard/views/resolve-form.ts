import type { ResolvedConflict } from "../../model/conflict.js";
import { ApiError, post, token } from "../api.js";
import { fill, h } from "../dom.js";
import { field, plural, problem } from "../parts.js";

const RESOLUTIONS = {
  fixed: "Fixed: the work has been changed",
  accepted: "Accepted: it is real, and we go ahead",
  false_positive: "False positive: there is no conflict",
};

const CHANGED = "The clashing lines have changed since you opened this page. Read them again before you decide.";
const REFUSED =
  "Nothing was resolved: the clashing lines changed after this page was drawn. Read them again, then decide.";

interface ResolveForm {
  element: HTMLElement;
  /** Says what the page shows now, which is what a decision is about. */
  drawn(revision: number, othersWithCause: number): void;
}

/** `redraw` gets the answer, or nothing when the page turned out to be out of date. */
export function resolveForm(
  id: string,
  wholeCause: boolean,
  redraw: (resolved?: ResolvedConflict) => Promise<void>,
): ResolveForm {
  let revision: number | undefined;
  const errors = h("div");
  const [together, togetherText, cause] = [
    h("input", { type: "checkbox", checked: wholeCause }),
    h("span"),
    h("div", { hidden: true }),
  ];
  cause.append(h("label", { class: "choice" }, together, togetherText));
  const button = h("button", { class: "primary" }, "Resolve");
  const submit = async (event: Event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      const fields = Object.fromEntries(new FormData(event.target as HTMLFormElement));
      const whole_cause = together.checked && !cause.hidden;
      await redraw(await post<ResolvedConflict>(`conflicts/${id}/resolve`, { ...fields, revision, whole_cause }));
      fill(errors, []);
    } catch (error) {
      const hasChanged = error instanceof ApiError && error.code === "conflict_changed";
      if (hasChanged) await redraw().catch(() => {});
      fill(errors, problem(hasChanged ? new Error(REFUSED) : error));
    }
    button.disabled = false;
  };
  const choice = ([value, text]: string[]) =>
    h("label", { class: "choice" }, h("input", { type: "radio", name: "resolution", value, required: true }), text);
  const element = h(
    "form",
    { class: "resolve", submit },
    h("fieldset", {}, h("legend", {}, "Resolution"), Object.entries(RESOLUTIONS).map(choice)),
    // With a token, the service knows who is asking.
    token.get() === "" && field("Your name", h("input", { name: "actor", required: true, autocomplete: "name" })),
    field("Note", h("textarea", { name: "note", rows: "3" })),
    cause,
    errors,
    button,
  );
  return {
    element,
    drawn(shown, othersWithCause) {
      if (revision !== undefined && shown !== revision) fill(errors, problem(new Error(CHANGED)));
      revision = shown;
      cause.hidden = othersWithCause === 0;
      fill(togetherText, `Also resolve ${plural(othersWithCause, "other conflict")} with the same cause`);
    },
  };
}
