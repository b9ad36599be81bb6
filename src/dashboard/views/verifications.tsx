import { useState } from "preact/hooks";
import type { Page } from "../../model/page.js";
import type { Verification } from "../../model/verification.js";
import { get, post } from "../api.js";
import { useLive } from "../live.js";
import { Loaded, Pager, Problem, plural, Quiet, Section, Table, Time } from "../parts.js";
import { href, type ViewProps } from "../route.js";
import { OutcomeBadge, PROGRESS_POLL_MS, RunCount, subjectOf, VerificationDetail } from "./verifications-detail.js";
import { ShortList } from "./work-parts.js";

const PAGE_SIZE = 25;

function VerifyButton({ repo, showsRepo, onChange }: { repo: string; showsRepo: boolean; onChange(): void }) {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: boolean; error?: unknown }>({});
  async function verify(): Promise<void> {
    if (isBusy) return;
    setState({ isBusy: true });
    setState(
      await post("verifications", { repo }).then(
        () => ({}),
        (error: unknown) => ({ error }),
      ),
    );
    onChange();
  }
  return (
    <div>
      <button type="button" class="primary" aria-disabled={isBusy} onClick={verify}>
        {isBusy ? "Verifying" : "Verify"} the work in flight{showsRepo && ` in ${repo}`}
        {isBusy && "…"}
      </button>
      <Problem error={error} />
    </div>
  );
}

function ResultOf({ of }: { of: Verification }) {
  const error = <div class="quiet">{of.error}</div>;
  if ("topic_ref" in of || !of.finished_at) return error;
  const failing = [
    ...of.culprits.map(({ refs }) => `${refs.join(" + ")} fail together`),
    ...of.broken_alone.map(({ ref }) => `${ref} fails alone`),
  ];
  return (
    <>
      <ShortList items={failing} most={3}>
        {(text) => text}
      </ShortList>
      <div class="quiet">
        {plural(of.verified.length, "ref")} with no failure
        {of.unverified.length > 0 && `, ${of.unverified.length} not verified`}
      </div>
      {error}
    </>
  );
}

function VerificationList({ query, repos, me }: ViewProps) {
  const { repo, after } = query;
  const live = useLive(
    `verifications ${JSON.stringify([repo, after])}`,
    () => get<Page<Verification>>("verifications", { repo, after, limit: PAGE_SIZE }),
    { pollMs: PROGRESS_POLL_MS },
  );
  const showsRepo = repos.length > 1;
  const cells = (each: Verification) => [
    <OutcomeBadge key="outcome" of={each} />,
    <>
      <a href={href(`verifications/${each.verification_id}`)}>{subjectOf(each)}</a>
      {showsRepo && ` in ${each.repo}`}
      <ResultOf of={each} />
    </>,
    <RunCount key="progress" of={each} />,
    <>
      <Time iso={each.created_at} />
      <div class="quiet">{each.origin === "request" ? "on request" : "in the background"}</div>
    </>,
  ];
  return (
    <>
      <h1>Verifications</h1>
      {(me.role === "agent" || me.role === "reviewer") && (
        <div class="filters">
          {(repo ? [repo] : repos).map((name) => (
            <VerifyButton key={name} repo={name} showsRepo={showsRepo} onChange={live.reload} />
          ))}
        </div>
      )}
      <Loaded of={live}>
        {({ items, next }) => (
          <>
            {items.length === 0 ? (
              <Quiet>
                Nothing has been verified. A verifier is the TypeScript compiler, or a command in the configuration.
              </Quiet>
            ) : (
              <Section title={`${plural(items.length, "verification")}${next || after ? " on this page" : ""}`}>
                <Table
                  headings={["Outcome", "Subject", "Progress", "Started"]}
                  items={items}
                  keyOf={({ verification_id }) => verification_id}
                  cells={cells}
                />
              </Section>
            )}
            <Pager path="verifications" query={query} next={next} things="verifications" />
          </>
        )}
      </Loaded>
    </>
  );
}

export function VerificationsView(props: ViewProps) {
  const [, id] = props.parts;
  return id ? <VerificationDetail id={id} /> : <VerificationList {...props} />;
}
