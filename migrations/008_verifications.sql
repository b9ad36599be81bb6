-- A verification is a row before its first run, so that a restart takes it up again.
CREATE TABLE verifications (
  position INTEGER PRIMARY KEY,
  verification_id TEXT NOT NULL UNIQUE,
  repo TEXT NOT NULL,
  finished INTEGER NOT NULL,
  value TEXT NOT NULL
) STRICT;

CREATE INDEX verifications_by_repo ON verifications (repo, finished, position);

-- Every predispatch check asks for these.
CREATE INDEX conflicts_of_verifiers ON conflicts (repo)
WHERE status = 'open' AND finding ->> 'rule' IN ('type_error', 'verification_failed');
