CREATE TABLE sessions (
    code TEXT PRIMARY KEY,
    party TEXT NOT NULL,
    expires INTEGER NOT NULL,
    -- For an unfinished solo round: its player, and its row in GET /me.
    player BLOB,
    unfinished TEXT
);
CREATE INDEX sessions_by_expiry ON sessions (expires);
CREATE INDEX sessions_by_player ON sessions (player, expires, code) WHERE player IS NOT NULL;

-- A session's log is its parts in order, each replacing whatever came before from its offset on.
CREATE TABLE log_parts (
    code TEXT NOT NULL,
    offset INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (code, offset)
) WITHOUT ROWID;

-- The newest bytes of sessions' logs, until they are merged into parts. NULL cancels a session's earlier rows.
-- It has no index, so a commit writes a few pages at its end, however many sessions took part.
CREATE TABLE journal (code TEXT NOT NULL, offset INTEGER, bytes BLOB);

CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    id BLOB NOT NULL UNIQUE,
    party BLOB,
    summary BLOB NOT NULL,
    log BLOB NOT NULL
);
CREATE INDEX rounds_by_party ON rounds (party) WHERE party IS NOT NULL;
CREATE TABLE history (player BLOB NOT NULL, round INTEGER NOT NULL, PRIMARY KEY (player, round)) WITHOUT ROWID;

-- The players whom a party's host has removed.
CREATE TABLE removals (party BLOB NOT NULL, player BLOB NOT NULL, PRIMARY KEY (party, player)) WITHOUT ROWID;

-- The names that are shown. Only these and the tables of the operator's search hold a name.
CREATE TABLE people (id BLOB PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;

-- Everything that has changed the leaderboards, numbered from 1 without gaps.
CREATE TABLE news (number INTEGER PRIMARY KEY, item BLOB NOT NULL);
