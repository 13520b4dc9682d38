"""What the receiving server found out about the From domain (RFC 8601)."""

import re

from channels.email.addresses import domain_of
from channels.email.headers import Headers, without_comments
from channels.email.settings import EmailSettings

_DMARC = re.compile(r"\s*dmarc\s*=\s*(\w+)")
_DOMAIN = re.compile(r"\bheader\.from\s*=\s*(\S+)")


def may_decide(headers: Headers, sender: str, settings: EmailSettings) -> bool:
    """Anyone can write the header, so a pass counts only under our server's name. Nobody gains by forging a failure."""
    passed = False
    for value in headers.all("authentication-results"):
        clauses = without_comments(value).split(";")
        if settings.authserv_id and clauses[0].split()[:1] != [settings.authserv_id.lower()]:
            continue
        for clause in clauses:
            if result := _DMARC.match(clause):
                if result[1] == "fail":
                    return False
                about = _DOMAIN.search(clause)
                passed |= result[1] == "pass" and (not about or domain_of(about[1]) == domain_of(sender))
    return passed or not settings.require_authentication
