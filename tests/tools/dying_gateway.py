"""Serves gateways that SIGKILL themselves at a store commit. Each is a fork, which spares it the imports.

A line `FILE CONVERSATION POINT` starts one. The answers are its pid and, when it has ended, its exit code or signal.
Point 0 is just before that conversation's first commit, 1 just after it, 2 just before the second; -1 never comes.
"""

import itertools
import os
import signal
import sys
import traceback
from pathlib import Path

import openai  # noqa: F401 - what a gateway imports late is loaded here, once for all the forks
import uvloop  # noqa: F401

import agents.tools.sources.http  # noqa: F401
import gateway.runtime  # noqa: F401
from gateway.cli.serving import serve
from gateway.config import load
from gateway.store import sqlite
from gateway.store.sqlite_batch import write_all


def die_at(conversation, point):
    points = itertools.count()

    def pass_point(write):
        if getattr(write, "conversation", None) == conversation and next(points) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def write_each(connection, writes, positions):
        """One transaction each, so that chance never merges two points into one."""
        results = []
        for write in writes:
            pass_point(write)
            results += write_all(connection, [write], positions)
            pass_point(write)
        return results

    sqlite.write_all = write_each


def main():
    for line in sys.stdin:
        file, conversation, point = line.rsplit(maxsplit=2)
        config = load(Path(file))
        if (pid := os.fork()) == 0:
            signal.alarm(30)  # it never outlives a test that has failed
            die_at(conversation, int(point))
            try:
                serve(config, started=lambda _: print(os.getpid(), flush=True))
            except BaseException:  # noqa: BLE001 - a fork must not return to the loop
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        # Left unreaped, so that its pid cannot pass to another process while the test may still signal it.
        print(os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT).si_status, flush=True)


if __name__ == "__main__":
    main()
