-- The open pull requests as a forge last listed them, and what was last written to it in each place. Both are JSON.

CREATE TABLE pull_requests (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE forge_reports (
  repo TEXT NOT NULL,
  id TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (repo, id)
) STRICT, WITHOUT ROWID;
