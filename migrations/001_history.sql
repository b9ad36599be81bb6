-- Text that users choose is stored with JSON's escapes (src/store/text.ts). Times are UTC ISO-8601.

CREATE TABLE events (
  seq INTEGER PRIMARY KEY,
  at TEXT NOT NULL,
  -- The greatest `at` so far. It never falls, even when the clock is set back, so it maps a time to a seq.
  latest_at TEXT NOT NULL,
  repo TEXT NOT NULL,
  type TEXT NOT NULL,
  actor TEXT NOT NULL,
  task_ids TEXT NOT NULL,
  conflict_id TEXT NOT NULL,
  hash TEXT NOT NULL,
  data TEXT NOT NULL
) STRICT;

-- SQLite ends every index with the primary key, so each of these lists its matches in seq order.
CREATE INDEX events_by_repo ON events (repo);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX events_by_repo_and_type ON events (repo, type);
CREATE INDEX events_by_conflict ON events (conflict_id);
CREATE INDEX events_by_time ON events (latest_at);
CREATE INDEX events_behind_clock ON events (at) WHERE at < latest_at;

CREATE TABLE event_tasks (
  task_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (task_id, seq)
) STRICT, WITHOUT ROWID;

-- The end of the chain, kept apart from the events so that removing the newest ones shows.
CREATE TABLE chain_head (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  seq INTEGER NOT NULL,
  hash TEXT NOT NULL,
  latest_at TEXT NOT NULL
) STRICT;

CREATE TABLE checks (
  position INTEGER PRIMARY KEY,
  check_id TEXT NOT NULL UNIQUE,
  -- Digests: of the repository, kind and request, and of whatever makes the answer a new one.
  request_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  -- Canonical JSON. Its digest is in the check's event.
  record TEXT NOT NULL
) STRICT;

CREATE INDEX checks_by_request ON checks (request_key);

CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER event_tasks_no_update BEFORE UPDATE ON event_tasks
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER event_tasks_no_delete BEFORE DELETE ON event_tasks
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER checks_no_update BEFORE UPDATE ON checks
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER checks_no_delete BEFORE DELETE ON checks
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TABLE conflicts (
  position INTEGER PRIMARY KEY,
  conflict_id TEXT NOT NULL UNIQUE,
  repo TEXT NOT NULL,
  source TEXT NOT NULL,
  status TEXT NOT NULL,
  blocking INTEGER NOT NULL DEFAULT 0,
  first_seen TEXT NOT NULL,
  last_seen TEXT NOT NULL,
  subject TEXT NOT NULL,
  finding TEXT NOT NULL
) STRICT;

CREATE INDEX conflicts_by_status ON conflicts (status, first_seen);

-- One row for each filter value that a conflict matches, such as ('file', 'src/a.ts'). The status and
-- time are copied in so that a filtered page is one range of the key, however many conflicts have ended.
CREATE TABLE conflict_terms (
  field TEXT NOT NULL,
  value TEXT NOT NULL,
  status TEXT NOT NULL,
  first_seen TEXT NOT NULL,
  position INTEGER NOT NULL REFERENCES conflicts,
  PRIMARY KEY (field, value, status, first_seen, position)
) STRICT, WITHOUT ROWID;

CREATE INDEX conflict_terms_by_conflict ON conflict_terms (position);
