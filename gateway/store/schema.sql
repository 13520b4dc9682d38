-- Format 1. The number is kept in PRAGMA user_version.

-- The primary key is what turns a platform's second delivery into nothing.
CREATE TABLE seen (
    conversation TEXT NOT NULL,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (conversation, key)
) WITHOUT ROWID;
CREATE INDEX seen_by_age ON seen (at);

CREATE TABLE inbox (
    position INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    key TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX inbox_by_conversation ON inbox (conversation);

-- The outbox lives here too: a message that is queued by one event and not yet delivered by another.
CREATE TABLE events (
    conversation TEXT NOT NULL,
    seq INTEGER NOT NULL,
    body TEXT NOT NULL
);
-- Two commits made for the same version cannot both be stored.
CREATE UNIQUE INDEX events_in_order ON events (conversation, seq);

CREATE TABLE snapshots (
    conversation TEXT PRIMARY KEY,
    seq INTEGER NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE timers (
    conversation TEXT PRIMARY KEY,
    wake_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX timers_by_time ON timers (wake_at);

-- Reply links, tokens and cursors.
CREATE TABLE entries (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL,
    expires_at REAL,
    conversation TEXT
) WITHOUT ROWID;
CREATE INDEX entries_by_expiry ON entries (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE files (
    key TEXT PRIMARY KEY,
    data BLOB NOT NULL
);
