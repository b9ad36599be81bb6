-- The file of check records and scans beside an archive. Archives from before this table have none.
CREATE TABLE record_files (
  seq INTEGER PRIMARY KEY REFERENCES chain_cuts,
  file TEXT NOT NULL,
  digest TEXT NOT NULL,
  -- The positions of the check records that it holds; both 0 when there are none.
  first_check INTEGER NOT NULL,
  last_check INTEGER NOT NULL
) STRICT;

CREATE TRIGGER record_files_no_update BEFORE UPDATE ON record_files
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER record_files_no_delete BEFORE DELETE ON record_files
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

-- When the check was made or last repeated, to within an hour. Null for one from before this column.
ALTER TABLE checks ADD COLUMN asked_at TEXT;

DROP TRIGGER checks_no_update;
CREATE TRIGGER checks_no_update BEFORE UPDATE OF position, check_id, request_key, fingerprint, record ON checks
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

-- Only what an archive holds may go.
DROP TRIGGER checks_no_delete;
CREATE TRIGGER checks_no_delete BEFORE DELETE ON checks
WHEN NOT EXISTS (SELECT 1 FROM record_files WHERE OLD.position BETWEEN first_check AND last_check)
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

-- Enough of an archived scan to know its signal again, since a completions folder is read anew at each start.
CREATE TABLE archived_scans (
  scan_id TEXT PRIMARY KEY,
  repo TEXT NOT NULL,
  wp_id TEXT NOT NULL,
  commit_hash TEXT,
  identity TEXT NOT NULL,
  received_at TEXT NOT NULL,
  seq INTEGER NOT NULL REFERENCES record_files
) STRICT, WITHOUT ROWID;

CREATE INDEX archived_scans_by_task ON archived_scans (repo, wp_id);
