-- Each repository's task set as it was sent, and the leases that lie over it. Both are JSON.

CREATE TABLE tasks (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE leases (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;
