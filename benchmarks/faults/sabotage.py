"""Runs a gateway with one safeguard broken, to show that the checker notices: python -m ... BREAK serve -c FILE"""

import sys

from gateway import ids
from gateway.cli import main
from gateway.scheduler import Scheduler
from gateway.store.redis_link import Link


def break_dedupe():
    """Every delivery counts as a new message."""
    deliver = Scheduler.deliver
    Scheduler.deliver = lambda self, conversation, key, body, **details: deliver(
        self, conversation, key + ids.new_id(), body, **details
    )


def break_lease():
    """All nodes go by one name, so each takes every claim for its own."""
    open_link = Link.open
    Link.open = lambda url, node: open_link(url, "everyone")


BREAKS = {"dedupe": break_dedupe, "lease": break_lease}

if __name__ == "__main__":
    BREAKS[sys.argv.pop(1)]()
    main()
