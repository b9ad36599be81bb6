-- The queue of completion signals and audits, and their results. A signal is stored here before anything else happens.
CREATE TABLE scans (
  position INTEGER PRIMARY KEY,
  scan_id TEXT NOT NULL UNIQUE,
  repo TEXT NOT NULL,
  -- Empty for an audit.
  wp_id TEXT NOT NULL,
  -- Empty until its commit has been read.
  sha TEXT NOT NULL,
  -- The signal's own time, and that of its arrival.
  timestamp TEXT NOT NULL,
  received_at TEXT NOT NULL,
  status TEXT NOT NULL,
  -- When it is to run next, in milliseconds since 1970; null when it is not.
  due_at INTEGER,
  attempts INTEGER NOT NULL,
  -- 1 while its commit may still be in flight or arrive, so that old signals cost a scan nothing.
  live INTEGER NOT NULL,
  -- JSON: the signal and its place in the history; the last result. Each is 'null' when there is none.
  completion TEXT NOT NULL,
  result TEXT NOT NULL
) STRICT;

CREATE INDEX scans_by_task ON scans (repo, wp_id, timestamp);
CREATE INDEX scans_by_commit ON scans (repo, sha);
CREATE INDEX scans_by_time ON scans (repo, timestamp);
CREATE INDEX scans_by_arrival ON scans (repo, received_at);
CREATE INDEX scans_due ON scans (repo, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX scans_live ON scans (repo) WHERE live = 1;

-- The stored status that each task had when a signal marked it completed.
CREATE TABLE completion_marks (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE handoffs (
  position INTEGER PRIMARY KEY,
  handoff_id TEXT NOT NULL UNIQUE,
  repo TEXT NOT NULL,
  giver TEXT NOT NULL,
  taker TEXT NOT NULL,
  value TEXT NOT NULL
) STRICT;

CREATE INDEX handoffs_by_giver ON handoffs (repo, giver);
CREATE INDEX handoffs_by_taker ON handoffs (repo, taker);

-- A row lasts as long as its block. The history has the rest.
CREATE TABLE blocks (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  repo TEXT NOT NULL,
  wp_id TEXT NOT NULL,
  conflict_id TEXT NOT NULL REFERENCES conflicts (conflict_id),
  value TEXT NOT NULL,
  UNIQUE (conflict_id, wp_id)
) STRICT;

CREATE INDEX blocks_by_task ON blocks (repo, wp_id);

-- JSON: whether a scan has seen it, whether it is still present, and how it was resolved.
ALTER TABLE conflicts ADD COLUMN life TEXT NOT NULL DEFAULT '{}';

CREATE INDEX conflicts_blocking ON conflicts (repo) WHERE status = 'open' AND blocking = 1;

-- Named places in the history: how far each reader has come, and where a signal that keeps coming back was rejected.
CREATE TABLE cursors (
  name TEXT PRIMARY KEY,
  seq INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
