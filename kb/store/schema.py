"""The store's tables, as the steps that lead from an empty file to the current format.

A released step is never edited: a change of format is one more step.

A thread's id is its repository's id and its number in one integer (see `thread_id`). "These repositories,
below this number" is then a few ranges of ids, which SQLite, FTS5 and FAISS can each apply as they search.
"""

from pathlib import Path

from kb.store.database import Database

_FIRST = """
CREATE TABLE repos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    private INTEGER NOT NULL,
    threads INTEGER NOT NULL DEFAULT 0,
    sync_state TEXT
);
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL, title TEXT NOT NULL, state TEXT NOT NULL, state_reason TEXT, labels TEXT NOT NULL,
    author TEXT, association TEXT, reactions TEXT NOT NULL,
    created_at TEXT, updated_at TEXT, closed_at TEXT,
    body TEXT NOT NULL
);
-- A comment may arrive before its thread, so `thread` is no foreign key.
CREATE TABLE comments (
    position INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,
    id INTEGER, url TEXT, author TEXT, association TEXT, reactions TEXT NOT NULL,
    created_at TEXT, updated_at TEXT,
    body TEXT NOT NULL,
    UNIQUE (thread, id)
);

-- What is worked out from a thread. A `*_by` column names the version that did it; '' means "to do".
CREATE TABLE derived (
    thread INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL DEFAULT 0,  -- counts edits, so that work on an outdated copy is not saved
    read_by TEXT NOT NULL DEFAULT '',
    tagged_by TEXT NOT NULL DEFAULT '',
    solved_by TEXT NOT NULL DEFAULT '',
    embedded_by TEXT NOT NULL DEFAULT '',
    fingerprint TEXT, frame TEXT, failure TEXT, duplicate_of TEXT,
    error TEXT, summary TEXT, terms TEXT, fixes TEXT
);
CREATE INDEX derived_read_by ON derived (read_by);
CREATE INDEX derived_tagged_by ON derived (tagged_by);
CREATE INDEX derived_solved_by ON derived (solved_by);
CREATE INDEX derived_embedded_by ON derived (embedded_by);
CREATE INDEX derived_fingerprint ON derived (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX derived_failure ON derived (failure) WHERE failure IS NOT NULL;

-- `serial` only grows: the FAISS file holds the vectors up to some serial, and the rest are read from here.
CREATE TABLE vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    thread INTEGER NOT NULL UNIQUE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE VIRTUAL TABLE lexicon USING fts5 (
    terms, content = derived, content_rowid = thread, tokenize = "ascii tokenchars '_'", detail = none
);
-- How many threads hold each term. FTS5 would walk a term's whole list to say so.
CREATE TABLE term_counts (term TEXT PRIMARY KEY, threads INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER thread_added AFTER INSERT ON threads BEGIN
    INSERT INTO derived (thread) VALUES (new.id);
    UPDATE repos SET threads = threads + 1 WHERE id = new.id >> 32;
END;
CREATE TRIGGER thread_changed AFTER UPDATE ON threads BEGIN
    UPDATE derived SET revision = revision + 1, solved_by = '' WHERE thread = new.id;
    UPDATE derived SET read_by = '' WHERE thread = new.id AND (old.title, old.body) != (new.title, new.body);
END;
CREATE TRIGGER thread_deleted AFTER DELETE ON threads BEGIN
    DELETE FROM derived WHERE thread = old.id;
    DELETE FROM vectors WHERE thread = old.id;
    UPDATE repos SET threads = threads - 1 WHERE id = old.id >> 32;
END;
CREATE TRIGGER comment_added AFTER INSERT ON comments BEGIN
    UPDATE derived SET revision = revision + 1, solved_by = '' WHERE thread = new.thread;
END;
-- A quotation does not outlive the words it quotes.
CREATE TRIGGER comment_changed AFTER UPDATE ON comments BEGIN
    UPDATE derived SET revision = revision + 1, solved_by = '', fixes = iif(old.body = new.body, fixes, NULL)
    WHERE thread = new.thread;
END;
CREATE TRIGGER comment_deleted AFTER DELETE ON comments BEGIN
    UPDATE derived SET revision = revision + 1, solved_by = '', fixes = NULL WHERE thread = old.thread;
END;
CREATE TRIGGER vector_deleted AFTER DELETE ON vectors BEGIN
    UPDATE facts SET value = value + 1 WHERE name = 'vectors_deleted';
END;

-- `terms` is a JSON array of distinct terms.
CREATE TRIGGER terms_changed AFTER UPDATE OF terms ON derived WHEN old.terms IS NOT new.terms BEGIN
    INSERT INTO lexicon (lexicon, rowid, terms)
    SELECT 'delete', old.thread, old.terms WHERE old.terms NOT NULL;
    UPDATE term_counts SET threads = threads - 1 WHERE term IN (SELECT value FROM json_each(old.terms));
    DELETE FROM term_counts WHERE threads = 0 AND term IN (SELECT value FROM json_each(old.terms));
    INSERT INTO lexicon (rowid, terms) VALUES (new.thread, new.terms);
    INSERT INTO term_counts SELECT value, 1 FROM json_each(new.terms) WHERE true
    ON CONFLICT (term) DO UPDATE SET threads = threads + 1;
END;
CREATE TRIGGER terms_deleted AFTER DELETE ON derived WHEN old.terms NOT NULL BEGIN
    INSERT INTO lexicon (lexicon, rowid, terms) VALUES ('delete', old.thread, old.terms);
    UPDATE term_counts SET threads = threads - 1 WHERE term IN (SELECT value FROM json_each(old.terms));
    DELETE FROM term_counts WHERE threads = 0 AND term IN (SELECT value FROM json_each(old.terms));
END;

-- Tells this store's FAISS file from one left behind by another store.
INSERT INTO facts VALUES ('identity', lower(hex(randomblob(8))));
INSERT INTO facts VALUES ('vectors_deleted', 0);
"""

# Of a row of `threads`. SQLite uses the index below only for a query that has these very words.
IS_DISCUSSION = "url LIKE '%/discussions/' || (id & 4294967295)"

_SECOND = f"""
CREATE INDEX discussions ON threads (id) WHERE {IS_DISCUSSION};
CREATE TABLE hidden_comments (thread INTEGER, id INTEGER, PRIMARY KEY (thread, id)) WITHOUT ROWID;
-- When GitHub was last asked whether a thread still stands, in seconds since 1970.
CREATE TABLE checks (thread INTEGER PRIMARY KEY, checked_at REAL NOT NULL);
ALTER TABLE comments ADD COLUMN is_answer INTEGER NOT NULL DEFAULT 0;
ALTER TABLE comments ADD COLUMN reply_to INTEGER;
-- The first format kept hidden comments like any other. The next sync lists all comments again to find them.
UPDATE repos SET sync_state = json_set(json_remove(sync_state, '$.comments'), '$.hidden_unknown', 1);
"""

_THIRD = """
-- The letters that a thread's tag was looked for in: see tagging.py. Apart, as no search reads them.
CREATE TABLE letters (thread INTEGER PRIMARY KEY, whole TEXT NOT NULL, short TEXT NOT NULL);
CREATE TRIGGER letters_deleted AFTER DELETE ON derived BEGIN
    DELETE FROM letters WHERE thread = old.thread;
END;
-- Nothing reads `tagged_by` any more. To drop the column too would rewrite every row.
DROP INDEX derived_tagged_by;
"""

MIGRATIONS = (_FIRST, _SECOND, _THIRD)
_OLDEST_READABLE = 1  # the later steps add nothing that a reader cannot do without


def open_database(path: Path) -> Database:
    """Returns the store's database in the current format, or in an older one if it cannot be written."""
    return Database(path, MIGRATIONS, _OLDEST_READABLE)


def may_hold_hidden_comments(database: Database, repo_id: int) -> bool:
    """Returns whether a repository was synced into the first format, and its comments not listed since."""
    return bool(
        database.value(
            "SELECT json_extract(sync_state, '$.hidden_unknown') OR user_version = 1 "
            "FROM repos, pragma_user_version WHERE id = ? AND sync_state NOT NULL",
            (repo_id,),
        )
    )


def thread_id(repo_id: int, number: int) -> int:
    return repo_id << 32 | number


def split_id(thread: int) -> tuple[int, int]:
    """The repository's id and the thread's number."""
    return divmod(thread, 1 << 32)


def fact(database: Database, name: str) -> str:
    return str(database.value("SELECT value FROM facts WHERE name = ?", (name,)) or "")


def set_fact(database: Database, name: str, value: str) -> None:
    database.change("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
