"""What another system may set: whose an address is, and whether tools may write."""

from gateway import customers, switch
from gateway.api.errors import ApiError
from gateway.api.operation import Call, Given, Name, Operation, address
from gateway.places import API


class CustomerLink(Given):
    address: Name
    customer: Name


class Writes(Given):
    on: bool


async def link_customer(call: Call, given: CustomerLink) -> CustomerLink:
    """Say which customer an address belongs to. Tools get it as sender.customer."""
    if call.services.config.settings.customers is None:
        raise ApiError(409, "links are not in use; add `customers: {}` to the configuration")
    place = address(call, "address", given.address, also=[API])
    await customers.link(call.services.store, place.address, given.customer)
    return CustomerLink(place.address, given.customer)


async def get_writes(call: Call) -> Writes:
    """Whether tools may write."""
    return Writes(not await switch.writes_are_off(call.services.store))


async def set_writes(call: Call, given: Writes) -> Writes:
    """Stop or allow every tool's writes, on all nodes. Answers and hand-offs go on."""
    await switch.set_writes(call.services.store, on=given.on)
    return given


OPERATIONS = [
    Operation("POST", "/customers/links", link_customer),
    Operation("GET", "/writes", get_writes),
    Operation("PUT", "/writes", set_writes),
]
