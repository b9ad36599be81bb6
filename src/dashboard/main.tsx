import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Identity } from "../model/identity.js";
import type { RepoInfo } from "../model/repo.js";
import { ApiError, get, getAll, needsSignIn } from "./api.js";
import { followPulse, pulse, staleParts, useLive } from "./live.js";
import { Problem } from "./parts.js";
import { currentRoute, href, type Route } from "./route.js";
import { SignedIn, SignIn } from "./session.js";
import { useShared } from "./store.js";
import { ConflictView } from "./views/conflict.js";
import { ConflictsView } from "./views/conflicts.js";
import { FleetView } from "./views/fleet.js";
import { HistoryView } from "./views/history.js";
import { HomeView } from "./views/home.js";
import { TasksView } from "./views/tasks.js";
import { VerificationsView } from "./views/verifications.js";
import { WorkView } from "./views/work.js";

const TABS = [
  { path: "", title: "Overview", View: HomeView },
  { path: "work", title: "Work", View: WorkView },
  { path: "tasks", title: "Tasks", View: TasksView },
  { path: "conflicts", title: "Conflicts", View: ConflictsView },
  { path: "verifications", title: "Verifications", View: VerificationsView },
  { path: "fleet", title: "Fleet", View: FleetView },
  { path: "history", title: "History", View: HistoryView },
] as const;

/** Each visit has an entry in the browser's history, and going back to one goes to where it was left. */
function useRoute(main: { current: HTMLElement | null }): Route {
  const [route, setRoute] = useState(currentRoute);
  const visits = useRef({ shown: "", places: new Map<string, number>() }).current;
  useEffect(() => {
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => {
      visits.places.set(visits.shown, scrollY);
      setRoute(currentRoute());
    });
  }, [visits]);
  useLayoutEffect(() => {
    if (visits.shown) main.current?.focus({ preventScroll: true });
    if (!history.state) history.replaceState(`${Date.now()} ${visits.places.size}`, "");
    visits.shown = history.state;
    scrollTo(0, visits.places.get(visits.shown) ?? 0);
  }, [route, visits, main]);
  return route;
}

function RepoChooser({ repos, route: { parts, query } }: { repos: string[]; route: Route }) {
  if (repos.length < 2) return <span class="quiet">{repos[0]}</span>;
  function choose(event: Event): void {
    const repo = (event.target as HTMLSelectElement).value;
    location.hash = href(parts[0] ?? "", { ...query, after: undefined, before: undefined, repo });
  }
  return (
    <select aria-label="Repository" value={query.repo ?? ""} onChange={choose}>
      <option value="">All repositories</option>
      {repos.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Connection() {
  const isOnline = useShared(pulse) !== undefined;
  const isLive = useShared(staleParts) === 0 && isOnline;
  return (
    <span id="live" role="status" class={isLive ? "online" : ""}>
      {isLive ? "● Live" : isOnline ? "◐ Out of date" : "○ Offline"}
    </span>
  );
}

function LostBanner() {
  const hasBeenOnline = useRef(false);
  const isOnline = useShared(pulse) !== undefined;
  hasBeenOnline.current ||= isOnline;
  return (
    <p id="offline" class="banner" role="alert" hidden={isOnline || !hasBeenOnline.current}>
      The connection is lost, so this page may be out of date. Trying again…
    </p>
  );
}

async function loadSession() {
  const me = await get<Identity>("me");
  return { me, repos: (await getAll<RepoInfo>("repos", {})).items.map(({ name }) => name) };
}

function App() {
  const main = useRef<HTMLElement>(null);
  const route = useRoute(main);
  const { data: session, error, reload } = useLive("session", loadSession, { followsEvents: false, pollMs: 60_000 });
  const isWorker = error instanceof ApiError && error.status === 403;
  const asksForToken = useShared(needsSignIn) || isWorker;
  const [path = "", id] = route.parts;
  const tab = TABS.find((each) => each.path === path) ?? TABS[0];
  const View = tab.path === "conflicts" && id ? ConflictView : tab.View;
  document.title = `${tab.title} · Deconflict`;
  return (
    <>
      <button class="skip" type="button" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <header>
        <span class="brand">Deconflict</span>
        <nav aria-label="Views">
          {TABS.map((each) => (
            <a key={each.path} href={href(each.path)} aria-current={each === tab ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        {session && !asksForToken && (
          <>
            <RepoChooser repos={session.repos} route={route} />
            <SignedIn me={session.me} />
            <Connection />
          </>
        )}
      </header>
      {!asksForToken && <LostBanner />}
      <main ref={main} tabIndex={-1}>
        {asksForToken && (
          <SignIn
            refusal={isWorker ? "That token was not accepted: its role may not read." : undefined}
            onToken={reload}
          />
        )}
        {!session && !asksForToken && <Problem error={error} />}
        {/* It is only hidden behind the form, so that what was typed in it is kept. */}
        <div hidden={asksForToken}>{session && <View key={route.parts.join("/")} {...route} {...session} />}</div>
      </main>
    </>
  );
}

render(<App />, document.getElementById("app") as HTMLElement);
void followPulse();
