import { token } from "../api.js";
import { type Child, h } from "../dom.js";
import { field, quiet } from "../parts.js";

export function signIn(): Child {
  const secret = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = (event: Event) => {
    event.preventDefault();
    token.set(secret.value.trim());
    location.reload();
  };
  return [
    h("h1", {}, "Sign in"),
    token.get() !== "" && h("p", { class: "banner", role: "alert" }, "That token was not accepted."),
    h("form", { class: "filters", submit }, field("Token", secret), h("button", { class: "primary" }, "Sign in")),
    quiet("This service asks for a token. It is kept in this tab only."),
  ];
}
