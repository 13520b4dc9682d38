"""A sample shop, kept in data/shop.db. Replace it with calls to your own systems.

The gateway fills in `customer` and `idempotency_key`, and runs each call in a thread of its own.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from agents.tools.failure import Refusal

DATABASE = Path(__file__).parent / "data" / "shop.db"

#: Every new customer gets these. Money is kept in fen.
SAMPLE_ORDERS = [
    ("E123456789", "降噪耳机", 899_00, "已签收", "快递已由本人签收。"),
    ("E123456790", "手冲咖啡壶", 259_00, "运输中", "快递已到达杭州转运中心，预计明天送达。"),
    ("E123456791", "羊毛围巾", 129_50, "待发货", "仓库正在打包，预计今天发出。"),
    ("E123456792", "跑步鞋", 459_00, "退货中", "快递已由本人签收。"),
]
SAMPLE_RETURNS = {"E123456792": ("T000001", "仓库已收到退货，正在验货。")}

SCHEMA = """
CREATE TABLE IF NOT EXISTS orders (
    customer TEXT, order_id TEXT, item TEXT, paid INTEGER, status TEXT, latest TEXT, PRIMARY KEY (customer, order_id));
CREATE TABLE IF NOT EXISTS refunds (
    number INTEGER PRIMARY KEY, idempotency_key TEXT NOT NULL UNIQUE, customer TEXT, order_id TEXT, amount INTEGER);
CREATE INDEX IF NOT EXISTS refunds_by_order ON refunds (customer, order_id);
"""
ORDERS = """
SELECT *, (SELECT coalesce(sum(amount), 0) FROM refunds WHERE customer = o.customer AND order_id = o.order_id) refunded
FROM orders o WHERE customer = ?
"""


def order_list(customer: str) -> dict[str, Any]:
    with _shop(customer) as db:
        return {"orders": [_as_order(row) for row in db.execute(ORDERS, (customer,))]}


def order_lookup(customer: str, order_id: str) -> dict[str, Any]:
    with _shop(customer) as db:
        return _as_order(_order(db, customer, order_id))


def delivery_lookup(customer: str, order_id: str) -> dict[str, Any]:
    with _shop(customer) as db:
        order = _order(db, customer, order_id)
        return {name: order[name] for name in ("order_id", "status", "latest")}


def return_lookup(customer: str, order_id: str) -> dict[str, Any]:
    order_id = order_lookup(customer, order_id)["order_id"]
    return_id, progress = SAMPLE_RETURNS.get(order_id, (None, None))
    return {"order_id": order_id, "return_id": return_id, "progress": progress}


def refund(customer: str, order_id: str, amount: float, idempotency_key: str) -> dict[str, Any]:
    """Pay once for each key: the same key again gets the first answer."""
    by_key = "SELECT * FROM refunds WHERE idempotency_key = ?"
    with _shop(customer) as db:
        if not db.execute(by_key, (idempotency_key,)).fetchone():
            order, fen = _order(db, customer, order_id), Decimal(str(amount)) * 100
            left = order["paid"] - order["refunded"]
            if not 0 < fen <= left or fen != int(fen):
                raise Refusal(f"退款金额须大于 0、精确到分，且不超过 {_yuan(left)} 元")
            values = (idempotency_key, customer, order["order_id"], int(fen))
            db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?, ?)", values)
        return _as_refund(db.execute(by_key, (idempotency_key,)).fetchone())


def refund_list(customer: str) -> dict[str, Any]:
    with _shop(customer) as db:
        rows = db.execute("SELECT * FROM refunds WHERE customer = ? ORDER BY number", (customer,))
        return {"refunds": [_as_refund(row) for row in rows]}


@contextmanager
def _shop(customer: str) -> Iterator[sqlite3.Connection]:
    """One transaction, and one at a time, so that two refunds cannot both take the last of an order."""
    DATABASE.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as db, db:
        db.row_factory = sqlite3.Row
        db.executescript(f"BEGIN IMMEDIATE; {SCHEMA}")
        rows = [(customer, *order) for order in SAMPLE_ORDERS]
        db.executemany("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?, ?)", rows)
        yield db


def _order(db: sqlite3.Connection, customer: str, order_id: str) -> sqlite3.Row:
    order: sqlite3.Row | None = db.execute(f"{ORDERS} AND order_id = ?", (customer, order_id.upper())).fetchone()
    if order is None:
        raise Refusal("这位客户没有这个订单")  # a Refusal promises that nothing was changed
    return order


def _as_order(row: sqlite3.Row) -> dict[str, Any]:
    fen = {"paid": row["paid"], "refunded": row["refunded"], "refundable": row["paid"] - row["refunded"]}
    return {name: row[name] for name in ("order_id", "item", "status")} | {name: _yuan(fen[name]) for name in fen}


def _as_refund(row: sqlite3.Row) -> dict[str, Any]:
    return {"refund_id": f"R{row['number']:06}", "order_id": row["order_id"], "amount": _yuan(row["amount"])}


def _yuan(fen: int) -> float:
    return fen / 100 if fen % 100 else fen // 100
