"""How well answers to a request are read: python -m benchmarks.approvals REPLIES.jsonl"""

import json
import sys
from pathlib import Path

from gateway.replies.references import typed_in
from gateway.replies.verdict import read_verdict


def main(path, *options):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    for row in rows:
        row["read"] = read_verdict(typed_in(row["text"], {"7K3Q"}).rest, ("300", "E123456789")).verdict
        if "--misses" in options and row["read"] != row["verdict"]:
            print(row)
    clear = [row for row in rows if row["verdict"] != "unclear"]
    understood = sum(row["read"] == row["verdict"] for row in clear)
    print(f"clear answers understood: {understood} of {len(clear)} ({understood / len(clear):.1%})")
    for verdict in ("approve", "reject"):
        print(f"false {verdict}: {sum(row['read'] == verdict != row['verdict'] for row in rows)} of {len(rows)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
