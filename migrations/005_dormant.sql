-- A conflict that cleared because a side had gone reopens when that side comes back.
UPDATE conflicts SET life = json_set(life, '$.sideGone', json('true'))
WHERE status = 'cleared' AND source != 'tasks' AND (
  SELECT data ->> 'reason' FROM events
  WHERE conflict_id = conflicts.conflict_id AND type = 'conflict.cleared' ORDER BY seq DESC LIMIT 1
) LIKE '% is gone';

CREATE INDEX conflicts_dormant ON conflicts (repo, last_seen) WHERE status = 'cleared' AND life ->> 'sideGone';
