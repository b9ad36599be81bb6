CREATE INDEX events_by_actor ON events (actor);
CREATE INDEX event_tasks_by_event ON event_tasks (seq);

-- The paths that each event's data names. Verification expects exactly those of src/store/event-index.ts.
CREATE TABLE event_files (
  seq INTEGER NOT NULL,
  path TEXT NOT NULL,
  -- What follows the last slash.
  name TEXT GENERATED ALWAYS AS (substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)),
  PRIMARY KEY (seq, path)
) STRICT, WITHOUT ROWID;

-- `->` keeps JSON's escapes, which is how text is stored. A damaged event must not stop the upgrade.
INSERT OR IGNORE INTO event_files (seq, path)
SELECT e.seq, substr(e.data -> item.fullkey, 2, length(e.data -> item.fullkey) - 2)
FROM events e
CROSS JOIN json_each(
  '["$.files", "$.conflicted_files", "$.signal.files", "$.conflict.files", "$.task.files", "$.request.files"]'
) list
CROSS JOIN json_each(iif(json_valid(e.data), e.data, '{}'), list.value) item
WHERE typeof(item.key) = 'integer' AND item.type = 'text';

CREATE INDEX event_files_by_path ON event_files (path);
CREATE INDEX event_files_by_name ON event_files (name);

CREATE TRIGGER event_files_no_update BEFORE UPDATE ON event_files
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER event_files_no_delete BEFORE DELETE ON event_files
WHEN OLD.seq > coalesce((SELECT max(seq) FROM chain_cuts), 0)
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
