"""Mail addresses that are safe to put into a header and an SMTP command."""

import re

_ATOMS = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]{1,64}"
_ADDRESS = re.compile(rf"{_ATOMS}@[A-Za-z0-9](?:[A-Za-z0-9.-]{{0,251}}[A-Za-z0-9])?")


def is_address(text: str) -> bool:
    """One bare ASCII address. With an encoded word in it, some programs would read another one."""
    return bool(_ADDRESS.fullmatch(text)) and "=?" not in text


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]
