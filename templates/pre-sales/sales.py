"""A sample customer list and catalogue. Replace it with calls to your own systems."""

import re
import unicodedata
from typing import Any, NamedTuple

from agents import Refusal


class Product(NamedTuple):
    name: str
    #: Patterns for what it is, and for what sets it apart from others of its kind.
    kind: str
    variant: str
    yuan: int
    available: int
    lead_days: int


ADDRESSES = {"mail:you@example.com": "C001", "mail:chen@example.org": "C002"}
CUSTOMERS = {"C001": {"company": "星海科技", "tier": "gold"}, "C002": {"company": "青禾设计", "tier": "standard"}}
PERCENT_PAID = {"gold": 95, "standard": 100}
PRODUCTS = {
    "MON-024": Product("24 寸显示器", "显示器|monitor", r"(?<![0-9])24[ -]?(?:英?寸|inch)", 800, 200, 7),
    "MON-027": Product("27 寸显示器", "显示器|monitor", r"(?<![0-9])27[ -]?(?:英?寸|inch)", 1500, 25, 10),
    "CHR-100": Product("人体工学椅", "椅|chair", "工学|ergonomic", 1000, 80, 14),
    "PRN-200": Product("激光打印机", "打印机|printer", "激光|laser", 2200, 6, 5),
}


def customer_find(address: str) -> dict[str, Any]:
    return {"customer_id": ADDRESSES.get(address)}


def customer_profile(customer: str) -> dict[str, Any]:
    if customer not in CUSTOMERS:
        raise Refusal("no such customer")
    return {"customer_id": customer, **CUSTOMERS[customer]}


def product_list() -> dict[str, Any]:
    return {"products": [{"sku": sku, "name": product.name} for sku, product in PRODUCTS.items()]}


def product_match(request: str) -> dict[str, Any]:
    """1 for a product's number, 0.9 for its kind and variant, 0.5 for its kind alone or for several products."""
    text = unicodedata.normalize("NFKC", request).lower()
    scores = {sku: _score(sku, text) for sku in PRODUCTS}
    best = max(scores, key=scores.__getitem__)
    kinds = {PRODUCTS[sku].kind for sku, score in scores.items() if score}
    several = len(kinds) > 1 or sum(score > 0.5 for score in scores.values()) > 1
    return {"sku": best, "name": PRODUCTS[best].name, "score": 0.5 if several else scores[best]}


def stock_check(sku: str) -> dict[str, Any]:
    product = _product(sku)
    return {"available": product.available, "lead_days": product.lead_days}


def quote_draft(customer: str, sku: str, quantity: int) -> dict[str, Any]:
    """In yuan. It stores and sends nothing, so it is safe to call again."""
    unit_price = _product(sku).yuan * PERCENT_PAID[customer_profile(customer)["tier"]] // 100
    return {"quantity": quantity, "unit_price": unit_price, "total": unit_price * quantity}


def _score(sku: str, text: str) -> float:
    if re.search(rf"(?<![a-z]){sku.lower()}(?![0-9])", text):
        return 1
    if not re.search(PRODUCTS[sku].kind, text):
        return 0
    return 0.9 if re.search(PRODUCTS[sku].variant, text) else 0.5


def _product(sku: str) -> Product:
    if sku not in PRODUCTS:
        raise Refusal("no such product")
    return PRODUCTS[sku]
