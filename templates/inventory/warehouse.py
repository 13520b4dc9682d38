"""A sample warehouse, kept in data/warehouse.db. Replace it with calls to your own systems.

The gateway fills in `idempotency_key`, and runs each call in a thread of its own.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from agents import Refusal

DATABASE = Path(__file__).parent / "data" / "warehouse.db"

#: Number, name, on hand and minimum.
SAMPLE_ITEMS = [("SKU-1001", "降噪耳机", 8, 20), ("SKU-1002", "手冲咖啡壶", 140, 30), ("SKU-1003", "羊毛围巾", 3, 15)]
SHELF_SPACE = 500

SCHEMA = """
CREATE TABLE IF NOT EXISTS items (sku TEXT PRIMARY KEY, name TEXT, on_hand INTEGER, minimum INTEGER);
CREATE TABLE IF NOT EXISTS restocks (
    restock_id TEXT PRIMARY KEY, sku TEXT, quantity INTEGER, state TEXT, idempotency_key TEXT NOT NULL UNIQUE);
"""
ITEMS = """
SELECT *, (SELECT coalesce(sum(quantity), 0) FROM restocks WHERE sku = i.sku AND state != 'cancelled') on_order
FROM items i
"""
RESTOCKS = "SELECT restock_id, sku, quantity, state FROM restocks"


def stock_lookup(sku: str) -> dict[str, Any]:
    with _warehouse() as db:
        return _item(db, sku)


def low_stock() -> dict[str, Any]:
    with _warehouse() as db:
        return {"items": [dict(row) for row in db.execute(f"{ITEMS} WHERE on_hand + on_order < minimum")]}


def restock(sku: str, quantity: int, idempotency_key: str) -> dict[str, Any]:
    """Order once for each key: the same key again gets the same order."""
    with _warehouse() as db:
        (count,) = db.execute("SELECT count(*) FROM restocks").fetchone()
        values = (f"PO{count + 1:06}", _item(db, sku)["sku"], quantity, idempotency_key)
        db.execute("INSERT OR IGNORE INTO restocks VALUES (?, ?, ?, 'placed', ?)", values)
        return dict(db.execute(f"{RESTOCKS} WHERE idempotency_key = ?", (idempotency_key,)).fetchone())


def book_delivery(restock_id: str) -> dict[str, Any]:
    with _warehouse() as db:
        order = _order(db, restock_id)
        item = _item(db, order["sku"])
        if order["state"] == "cancelled":
            raise Refusal("这张补货单已撤销")
        if item["on_hand"] + item["on_order"] > SHELF_SPACE:
            raise Refusal(f"货架最多放 {SHELF_SPACE} 件")
        return _moved(db, order, "booked")


def cancel_restock(restock_id: str) -> dict[str, Any]:
    with _warehouse() as db:
        return _moved(db, _order(db, restock_id), "cancelled")


@contextmanager
def _warehouse() -> Iterator[sqlite3.Connection]:
    """One transaction, and one at a time."""
    DATABASE.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as db, db:
        db.row_factory = sqlite3.Row
        db.executescript(f"BEGIN IMMEDIATE; {SCHEMA}")
        db.executemany("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?)", SAMPLE_ITEMS)
        yield db


def _item(db: sqlite3.Connection, sku: str) -> dict[str, Any]:
    if (row := db.execute(f"{ITEMS} WHERE sku = ?", (sku.upper(),)).fetchone()) is None:
        raise Refusal("没有这个货号")  # a Refusal promises that nothing was changed
    return dict(row)


def _order(db: sqlite3.Connection, restock_id: str) -> dict[str, Any]:
    if (row := db.execute(f"{RESTOCKS} WHERE restock_id = ?", (restock_id.upper(),)).fetchone()) is None:
        raise Refusal("没有这张补货单")
    return dict(row)


def _moved(db: sqlite3.Connection, order: dict[str, Any], state: str) -> dict[str, Any]:
    db.execute("UPDATE restocks SET state = ? WHERE restock_id = ?", (state, order["restock_id"]))
    return order | {"state": state}
