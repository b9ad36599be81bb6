import type { Identity } from "../model/identity.js";
import { needsSignIn, token } from "./api.js";
import { Quiet } from "./parts.js";

export function SignIn({ refusal, onToken }: { refusal: string | undefined; onToken(): void }) {
  function submit(event: Event): void {
    event.preventDefault();
    token.set(String(new FormData(event.target as HTMLFormElement).get("token")).trim());
    needsSignIn.set(false);
    onToken();
  }
  return (
    <div>
      <h1>Sign in</h1>
      {token.get() !== "" && (
        <p class="banner" role="alert">
          {refusal ?? "That token was not accepted."}
        </p>
      )}
      <form class="filters" onSubmit={submit}>
        <label>
          <span>Token</span>
          <input name="token" type="password" required autocomplete="off" />
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <Quiet>This service asks for a token. It is kept in this tab only.</Quiet>
    </div>
  );
}

/** Nothing where the service has no tokens. */
export function SignedIn({ me: { name, role } }: { me: Identity }) {
  function signOut(): void {
    token.set("");
    location.reload();
  }
  return name ? (
    <span class="quiet" id="me">
      {name} ({role}){" "}
      <button type="button" class="link" onClick={signOut}>
        Sign out
      </button>
    </span>
  ) : null;
}
