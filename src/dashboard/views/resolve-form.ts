import { post, token } from "../api.js";
import { fill, h } from "../dom.js";
import { field, problem } from "../parts.js";

const RESOLUTIONS = {
  fixed: "Fixed: the work has been changed",
  accepted: "Accepted: it is real, and we go ahead",
  false_positive: "False positive: there is no conflict",
};

export function resolveForm(id: string, done: () => Promise<void>): HTMLElement {
  const errors = h("div");
  const button = h("button", { class: "primary" }, "Resolve");
  const submit = async (event: Event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await post(`conflicts/${id}/resolve`, Object.fromEntries(new FormData(event.target as HTMLFormElement)));
      await done();
      fill(errors, []);
    } catch (error) {
      fill(errors, problem(error));
    }
    button.disabled = false;
  };
  const choice = ([value, text]: string[]) =>
    h("label", { class: "choice" }, h("input", { type: "radio", name: "resolution", value, required: true }), text);
  return h(
    "form",
    { class: "resolve", submit },
    h("fieldset", {}, h("legend", {}, "Resolution"), Object.entries(RESOLUTIONS).map(choice)),
    // With a token, the service knows who is asking.
    token.get() === "" && field("Your name", h("input", { name: "actor", required: true, autocomplete: "name" })),
    field("Note", h("textarea", { name: "note", rows: "3" })),
    errors,
    button,
  );
}
