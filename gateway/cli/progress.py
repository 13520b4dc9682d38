"""Tells someone at a terminal how far a long command has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import typer

_FIRST_AFTER, _EVERY = 1.0, 2.0


@contextmanager
def progress(sentence: str, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the count so far, which fills the {} of `sentence`."""
    latest, began, ended = 0, time.monotonic(), Event()

    def note(count: int) -> None:
        nonlocal latest
        latest = count

    def keep_telling() -> None:
        pause = _FIRST_AFTER
        while not ended.wait(pause):
            typer.echo(f"{sentence.format(latest)} ({time.monotonic() - began:.0f} s)", err=True)
            pause = _EVERY

    if not (wanted and sys.stderr.isatty()):
        yield note
        return
    # A thread, so that one long step, such as parsing a large file, is not silent.
    teller = Thread(target=keep_telling, daemon=True)
    teller.start()
    try:
        yield note
    finally:
        ended.set()
        teller.join()
