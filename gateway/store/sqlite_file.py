"""Opens a SQLite store's file: one server at a time, a known format, full durability."""

import sqlite3
from pathlib import Path

from gateway.store.protocol import StoreRefused

FORMAT = 1
_APPLICATION_ID = 0x52504C4E  # "RPLN"


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=2, cached_statements=512)


def lock(path: Path) -> sqlite3.Connection:
    """Hold a lock beside the database until the connection closes or the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    guard = connect(path.with_name(path.name + "-lock"))
    try:
        guard.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        guard.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise StoreRefused(f"another Replyline process is serving from {path}; stop it first") from None
    return guard


def prepare(path: Path) -> sqlite3.Connection:
    """Return the writing connection, creating the tables in a new file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it holds customers' words and access tokens
    db = connect(path)
    try:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        empty = db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        if not empty and application != _APPLICATION_ID:
            raise StoreRefused(f"{path} is another program's database; give `store` a file of its own")
        if version > FORMAT:
            raise StoreRefused(f"{path} has format {version}, and this Replyline knows up to {FORMAT}; upgrade it")
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
        db.execute("PRAGMA secure_delete=ON")
        db.executescript("PRAGMA temp_store=MEMORY; PRAGMA cache_size=-16000; PRAGMA wal_autocheckpoint=4000")
        if empty:
            schema = Path(__file__).with_name("schema.sql").read_text()
            stamp = f"PRAGMA application_id={_APPLICATION_ID}; PRAGMA user_version={FORMAT}"
            db.executescript(f"BEGIN; {schema}; {stamp}; COMMIT")
    except BaseException:
        db.close()
        raise
    return db


def rebuild(db: sqlite3.Connection) -> None:
    """secure_delete misses the copies that rows leave behind when they move between pages."""
    try:
        db.executescript("PRAGMA temp_store=FILE; VACUUM")
    finally:
        db.execute("PRAGMA temp_store=MEMORY")


def empty_log(db: sqlite3.Connection) -> bool:
    """The write-ahead log holds old pages. False while a reader needs them; the first try does not wait for it."""
    busy, pages, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not busy and pages == copied and not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
