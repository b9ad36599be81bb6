-- What is remembered of each piece of work, and the branch that each task's lease or completion last named. Both are JSON.

CREATE TABLE work (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_branches (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;

-- A conflict goes on under its id when one side lands. `alias` is the id that it would have had against the base.
CREATE TABLE conflict_aliases (
  alias TEXT PRIMARY KEY,
  conflict_id TEXT NOT NULL REFERENCES conflicts (conflict_id)
) STRICT, WITHOUT ROWID;

-- Until another conflict joins it, each conflict is its own cause.
INSERT INTO conflict_terms
SELECT 'cause_id', 'cs-' || substr(conflict_id, 4), status, first_seen, position FROM conflicts;
