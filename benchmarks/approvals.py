"""How well answers to a request are read: python -m benchmarks.approvals REPLIES.jsonl"""

import json
import sys
import timeit
from pathlib import Path

from gateway.replies.verdict import read_verdict
from gateway.replies.wants_human import wants_human

CHAT = (
    "你好，我的订单什么时候发货？",
    "我想查一下 E123456789 的物流，已经三天没更新了",
    "Where is my order? It was due on Monday.",
    "Hi, can I change the delivery address for my last order?",
)


def main(path, *options):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    for row in rows:
        row["read"] = read_verdict(row["text"]).verdict
        if "--misses" in options and row["read"] != row["verdict"]:
            print(row)
    clear = [row for row in rows if row["verdict"] != "unclear"]
    understood = sum(row["read"] == row["verdict"] for row in clear)
    print(f"clear answers understood: {understood} of {len(clear)} ({understood / len(clear):.1%})")
    for verdict in ("approve", "reject"):
        print(f"false {verdict}: {sum(row['read'] == verdict != row['verdict'] for row in rows)} of {len(rows)}")
    for read in (read_verdict, wants_human):
        seconds = min(timeit.repeat(lambda read=read: [read(text) for text in CHAT], number=100, repeat=20))
        print(f"{read.__name__} on ordinary chat: {seconds / 100 / len(CHAT) * 1e6:.0f} µs")


if __name__ == "__main__":
    main(*sys.argv[1:])
