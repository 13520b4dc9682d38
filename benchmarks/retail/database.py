"""The shop's rules over its database. Each tool is a method, which checks everything before it changes anything."""

import ast
import operator
import re
from collections import Counter

import msgspec

READS = (
    "find_user_id_by_email",
    "find_user_id_by_name_zip",
    "get_user_details",
    "get_order_details",
    "get_product_details",
    "get_item_details",
    "list_all_product_types",
    "calculate",
)
WRITES = (
    "transfer_to_human_agents",
    "cancel_pending_order",
    "modify_pending_order_address",
    "modify_pending_order_payment",
    "modify_pending_order_items",
    "return_delivered_order_items",
    "exchange_delivered_order_items",
    "modify_user_address",
)
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


class Refused(Exception):
    def __init__(self, why, status=409):
        super().__init__(why)
        self.status = status


class Database:
    def __init__(self, text):
        self.tables = msgspec.json.decode(text)

    def find_user_id_by_email(self, email):
        return self._first_user(lambda user: user["email"].lower() == email.lower())

    def find_user_id_by_name_zip(self, first_name, last_name, zip):
        def matches(user):
            name = user["name"]["first_name"].lower(), user["name"]["last_name"].lower()
            return name == (first_name.lower(), last_name.lower()) and user["address"]["zip"] == zip

        return self._first_user(matches)

    def get_user_details(self, user_id):
        return _found(self.tables["users"], user_id, "user")

    def get_order_details(self, order_id):
        return _found(self.tables["orders"], order_id, "order")

    def get_product_details(self, product_id):
        return _found(self.tables["products"], product_id, "product")

    def get_item_details(self, item_id):
        products = self.tables["products"].values()
        return _found({key: item for each in products for key, item in each["variants"].items()}, item_id, "item")

    def list_all_product_types(self):
        return dict(sorted((each["name"], each["product_id"]) for each in self.tables["products"].values()))

    def calculate(self, expression):
        _require(re.fullmatch(r"[0-9 +\-*/().]{1,500}", expression), "only digits, spaces and +-*/(). are allowed")
        try:
            return {"value": round(_evaluated(ast.parse(expression.strip(), mode="eval").body), 2)}
        except (SyntaxError, ArithmeticError, KeyError, TypeError):
            raise Refused("this cannot be calculated") from None

    def transfer_to_human_agents(self, summary):
        return {"status": "transferred"}

    def cancel_pending_order(self, order_id, reason):
        order = self._order_in("pending", order_id)
        _require(reason in ("no longer needed", "ordered by mistake"), "this reason is not accepted")
        for entry in list(order["payment_history"]):
            _book(order, "refund", entry["amount"], self._method(order, entry["payment_method_id"]))
        order.update(status="cancelled", cancel_reason=reason)
        return order

    def modify_pending_order_address(self, order_id, **address):
        order = self._still_pending(order_id)
        order["address"] = _address(**address)
        return order

    def modify_pending_order_payment(self, order_id, payment_method_id):
        order = self._still_pending(order_id)
        new, history = self._method(order, payment_method_id), order["payment_history"]
        _require([entry["transaction_type"] for entry in history] == ["payment"], "there is not exactly one payment")
        old, amount = self._method(order, history[0]["payment_method_id"]), history[0]["amount"]
        _require(new is not old, "the order is already paid with this method")
        _require_cover(new, amount)
        _book(order, "payment", amount, new)
        _book(order, "refund", amount, old)
        return order

    def modify_pending_order_items(self, order_id, item_ids, new_item_ids, payment_method_id):
        order = self._order_in("pending", order_id)
        method, (swaps, difference) = self._method(order, payment_method_id), self._swaps(order, item_ids, new_item_ids)
        _require(all(old["item_id"] != new["item_id"] for old, new in swaps), "a new item is the same as the old one")
        _require_cover(method, difference)
        _book(order, "payment" if difference > 0 else "refund", abs(difference), method)
        for old, new in swaps:
            last = swaps[-1][1]  # the original's quirk: every item gets the last variant's price and options
            old.update(item_id=new["item_id"], price=last["price"], options=last["options"])
        order["status"] = "pending (item modified)"
        return order

    def return_delivered_order_items(self, order_id, item_ids, payment_method_id):
        order = self._order_in("delivered", order_id)
        original = payment_method_id == order["payment_history"][0]["payment_method_id"]
        gift_card = self._method(order, payment_method_id)["source"] == "gift_card"
        _require(original or gift_card, "a refund goes to the original payment method or to a gift card")
        _items(order, item_ids)
        order.update(
            status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id
        )
        return order

    def exchange_delivered_order_items(self, order_id, item_ids, new_item_ids, payment_method_id):
        order = self._order_in("delivered", order_id)
        _, difference = self._swaps(order, item_ids, new_item_ids)
        _require_cover(self._method(order, payment_method_id), difference)
        order.update(
            status="exchange requested",
            exchange_items=sorted(item_ids),
            exchange_new_items=sorted(new_item_ids),
            exchange_payment_method_id=payment_method_id,
            exchange_price_difference=difference,
        )
        return order

    def modify_user_address(self, user_id, **address):
        user = self.get_user_details(user_id)
        user["address"] = _address(**address)
        return user

    def _first_user(self, matches):
        for user in filter(matches, self.tables["users"].values()):
            return {"user_id": user["user_id"]}
        raise Refused("no such user", 404)

    def _order_in(self, status, order_id):
        order = self.get_order_details(order_id)
        _require(order["status"] == status, f"the order is {order['status']}, not {status}")
        return order

    def _still_pending(self, order_id):
        order = self.get_order_details(order_id)
        _require("pending" in order["status"], f"the order is {order['status']}, not pending")
        return order

    def _method(self, order, method_id):
        return _found(self.get_user_details(order["user_id"])["payment_methods"], method_id, "payment method")

    def _swaps(self, order, item_ids, new_item_ids):
        """Each item with its new variant, and how much dearer they are in all."""
        _require(len(item_ids) == len(new_item_ids), "the two lists differ in length")
        swaps = [
            (old, _found(self.get_product_details(old["product_id"])["variants"], new_id, "variant of this product"))
            for old, new_id in zip(_items(order, item_ids), new_item_ids, strict=True)
        ]
        _require(all(new["available"] for _, new in swaps), "a new item is not available")
        return swaps, round(sum(new["price"] - old["price"] for old, new in swaps), 2)


def _require(condition, otherwise):
    if not condition:
        raise Refused(otherwise)


def _found(table, key, what):
    if key not in table:
        raise Refused(f"no such {what}", 404)
    return table[key]


def _items(order, item_ids):
    left = list(order["items"])
    _require(Counter(item_ids) <= Counter(item["item_id"] for item in left), "the order lacks these items")
    return [left.pop([item["item_id"] for item in left].index(item_id)) for item_id in item_ids]


def _address(address1, address2, city, state, country, zip):
    return {"address1": address1, "address2": address2, "city": city, "state": state, "country": country, "zip": zip}


def _require_cover(method, amount):
    _require(method["source"] != "gift_card" or method["balance"] >= amount, "the gift card cannot cover this")


def _book(order, kind, amount, method):
    order["payment_history"].append({"transaction_type": kind, "amount": amount, "payment_method_id": method["id"]})
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] + (amount if kind == "refund" else -amount), 2)


def _evaluated(node):
    match node:
        case ast.Constant():
            return float(node.value)
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_evaluated(node.operand))
        case ast.BinOp():
            return _OPERATORS[type(node.op)](_evaluated(node.left), _evaluated(node.right))
    raise SyntaxError
