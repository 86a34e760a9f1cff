-- Tables that can start empty, and so need no new format. Each is made at the first start that finds it missing.

-- Who goes by a generated name in a party.
CREATE TABLE IF NOT EXISTS aliases (party BLOB PRIMARY KEY, aliases BLOB NOT NULL) WITHOUT ROWID;
