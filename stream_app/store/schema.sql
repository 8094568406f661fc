-- Times are epoch seconds. `stored` is when a row was written, and is what retention goes by.
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS revision (number INTEGER NOT NULL);
INSERT INTO revision SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM revision);

CREATE TABLE IF NOT EXISTS targets (name TEXT PRIMARY KEY, posts INTEGER NOT NULL);

-- `key` starts with the post's time (see index.py), so both `posts` and `search` are in time order.
CREATE TABLE IF NOT EXISTS posts (
    key INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    stored INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (source, id)
);
CREATE INDEX IF NOT EXISTS posts_stored ON posts (stored);

CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
    terms, columnsize = 0, tokenize = "porter unicode61 categories 'L* N* So'"
);

-- One row for all the copies of a text.
CREATE TABLE IF NOT EXISTS texts (
    fingerprint INTEGER NOT NULL,
    target TEXT NOT NULL,
    copies INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (fingerprint, target)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS texts_copied ON texts (target, copies, first, last) WHERE copies > 1;

-- Posts that their authors deleted: a redelivery must not bring them back.
CREATE TABLE IF NOT EXISTS deleted (
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    stored INTEGER NOT NULL,
    PRIMARY KEY (source, id)
);
CREATE INDEX IF NOT EXISTS deleted_stored ON deleted (stored);

CREATE TABLE IF NOT EXISTS aggregates (
    target TEXT NOT NULL,
    length INTEGER NOT NULL,
    end INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (target, length, end)
);
CREATE INDEX IF NOT EXISTS aggregates_stored ON aggregates (stored);
CREATE INDEX IF NOT EXISTS aggregates_end ON aggregates (end);

CREATE TABLE IF NOT EXISTS windows (
    target TEXT NOT NULL,
    length INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (target, length)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS alerts (
    id TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    started INTEGER NOT NULL,
    detected INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    record TEXT NOT NULL  -- without its examples
);
CREATE INDEX IF NOT EXISTS alerts_stored ON alerts (stored);
CREATE INDEX IF NOT EXISTS alerts_detected ON alerts (detected);
CREATE INDEX IF NOT EXISTS alerts_target ON alerts (target, detected);

CREATE TABLE IF NOT EXISTS examples (
    alert TEXT NOT NULL REFERENCES alerts ON DELETE CASCADE,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS examples_alert ON examples (alert);
CREATE INDEX IF NOT EXISTS examples_post ON examples (source, id);

-- A label has its own copy of the text, so that it outlives its post's retention.
CREATE TABLE IF NOT EXISTS labels (
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    target TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    text TEXT NOT NULL,
    stance TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (source, id, target)
);
CREATE INDEX IF NOT EXISTS labels_target ON labels (target, fingerprint);
