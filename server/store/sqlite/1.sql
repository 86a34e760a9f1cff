PRAGMA application_id = 0x67726964;

CREATE TABLE sessions (
    code TEXT PRIMARY KEY,
    party TEXT NOT NULL,
    expires INTEGER NOT NULL,
    player BLOB,
    unfinished TEXT,
    log BLOB NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires);
CREATE INDEX sessions_by_player ON sessions (player) WHERE player IS NOT NULL;

-- Bytes that belong on the end of sessions' logs; NULL cancels a session's earlier rows. It has no index, so a
-- commit writes a few pages at its end however many sessions took part. It is folded in as it grows.
CREATE TABLE journal (code TEXT NOT NULL, offset INTEGER, bytes BLOB);

CREATE TABLE rounds (number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, scores BLOB NOT NULL, log BLOB NOT NULL);
CREATE TABLE history (player BLOB NOT NULL, round INTEGER NOT NULL, PRIMARY KEY (player, round)) WITHOUT ROWID;

-- Everything that has changed the leaderboards, numbered from 1 without gaps.
CREATE TABLE news (number INTEGER PRIMARY KEY, item BLOB NOT NULL);
