-- The last event of each archive file. The newest row is where the stored chain begins.
CREATE TABLE chain_cuts (
  seq INTEGER PRIMARY KEY,
  hash TEXT NOT NULL
) STRICT;

CREATE TRIGGER chain_cuts_no_update BEFORE UPDATE ON chain_cuts
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER chain_cuts_no_delete BEFORE DELETE ON chain_cuts
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

-- Only what an archive holds may go.
DROP TRIGGER events_no_delete;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
WHEN OLD.seq > coalesce((SELECT max(seq) FROM chain_cuts), 0)
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

DROP TRIGGER event_tasks_no_delete;
CREATE TRIGGER event_tasks_no_delete BEFORE DELETE ON event_tasks
WHEN OLD.seq > coalesce((SELECT max(seq) FROM chain_cuts), 0)
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
