"""One customer across channels: addresses are linked by a look-up tool, a one-time code or the API."""

import re
import secrets

from pydantic import Field

from channels import Settings
from gateway.store import Entry, Store

CODE_LASTS = 600.0
#: "/link" asks for a code, and "/link CODE" uses one.
COMMAND = re.compile(r"\s*[/／](?:link(?![a-z])|绑定|綁定)\s*([0-9A-Za-z]{0,12})\s*", re.IGNORECASE)


class CustomerSettings(Settings):
    lookup: str | None = Field(None, description="A read, bound to the sender, that gives their customer id.")
    field: str = Field("customer_id", description="Where its result has that id.")
    codes: bool = Field(True, description="/link gives a one-time code that links another address.")


async def linked(store: Store, address: str) -> str | None:
    return await store.get(f"customer/{address}")


async def link(store: Store, address: str, customer: str | None) -> None:
    await store.put(Entry(f"customer/{address}", customer))


async def addresses_of(store: Store, customer: str) -> list[str]:
    """It reads every link."""
    return sorted({e.key.removeprefix("customer/") async for e in store.entries("customer/") if e.value == customer})


async def issue_code(store: Store, customer: str, now: float) -> str:
    code = "".join(secrets.choice("23456789ABCDEFGHJKMNPQRSTVWXYZ") for _ in range(10))
    await store.put(Entry(f"code/{code}", f"{now + CODE_LASTS}\n{customer}\n", now + CODE_LASTS))
    return code


async def use_code(store: Store, code: str, address: str, now: float) -> bool:
    """It works for one address only, and for that one again after a crash."""
    key = f"code/{code.upper()}"
    if (stored := await store.get(key)) is None:
        return False
    until, customer, used_by = stored.split("\n")
    if now > float(until) or used_by not in ("", address):
        return False
    if not used_by and not await store.swap(Entry(key, stored + address, float(until)), stored):
        return False  # another address was quicker
    await link(store, address, customer)
    return True
