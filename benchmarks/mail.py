"""How well mail is read: python -m benchmarks.mail FOLDER [--misses]

FOLDER holds NAME.eml files, and an expected.json that gives each one's `class` and newly typed `text`.
"""

import json
import sys
import time
from pathlib import Path

from channels import Malformed
from channels.email import read_mail


def read(raw):
    try:
        mail = read_mail(raw)
    except Malformed as error:
        return "unreadable", str(error)
    return mail.kind, " ".join(mail.text.split())


def main(folder, *options):
    expected = json.loads((Path(folder) / "expected.json").read_text(encoding="utf-8-sig"))
    raws = {name: (Path(folder) / f"{name.removesuffix('.eml')}.eml").read_bytes() for name in expected}
    began = time.process_time()
    found = {name: read(raw) for name, raw in raws.items()}
    spent = time.process_time() - began

    wanted = {name: (case["class"], " ".join((case["text"] or "").split())) for name, case in expected.items()}
    if "--misses" in options:
        for name in wanted:
            if found[name] != wanted[name]:
                print(f"{name}\n  wanted {wanted[name]}\n  found  {found[name]}")
    humans = [name for name in wanted if wanted[name][0] == "human"]
    exact = sum(found[name] == wanted[name] for name in humans)
    print(f"new text exact: {exact} of {len(humans)} ({exact / max(len(humans), 1):.1%})")
    print(f"people taken for machines: {sum(found[name][0] != 'human' for name in humans)} of {len(humans)}")
    machines = [name for name in wanted if name not in humans]
    print(f"machines taken for people: {sum(found[name][0] == 'human' for name in machines)} of {len(machines)}")
    print(f"class exact: {sum(found[name][0] == wanted[name][0] for name in wanted)} of {len(wanted)}")
    print(f"CPU per mail: {spent / len(wanted) * 1000:.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
