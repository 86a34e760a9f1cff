-- Tables that can start empty, and so need no new format. Each is made at the first start that finds it missing.

-- Who goes by a generated name in a party.
CREATE TABLE IF NOT EXISTS aliases (party BLOB PRIMARY KEY, aliases BLOB NOT NULL) WITHOUT ROWID;

-- Each player's latest choice of a name: when, its search keys, and the name itself if the operator has reset it.
CREATE TABLE IF NOT EXISTS namings (
    player BLOB PRIMARY KEY,
    at INTEGER NOT NULL,
    keys TEXT NOT NULL,
    reset TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS namings_by_time ON namings (at);
CREATE INDEX IF NOT EXISTS namings_reset ON namings (at) WHERE reset IS NOT NULL;
CREATE TABLE IF NOT EXISTS name_keys (key TEXT NOT NULL, player BLOB NOT NULL, PRIMARY KEY (key, player)) WITHOUT ROWID;

-- The rows of leaderboards that players have reported.
CREATE TABLE IF NOT EXISTS reports (
    player BLOB NOT NULL,
    round BLOB NOT NULL,
    of_name INTEGER NOT NULL,
    of_score INTEGER NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (player, round)
);

-- Each player's first round of each daily challenge. The score is a copy, so that a day's boards are one short read.
CREATE TABLE IF NOT EXISTS first_rounds (
    day INTEGER NOT NULL,
    round BLOB NOT NULL,
    player BLOB NOT NULL,
    score BLOB NOT NULL,
    PRIMARY KEY (day, round)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS first_rounds_by_player ON first_rounds (player, day);
