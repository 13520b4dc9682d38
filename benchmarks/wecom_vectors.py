"""Checks the envelope against a file of published vectors: python -m benchmarks.wecom_vectors VECTORS.json"""

import json
import sys
from pathlib import Path

from channels.wecom.envelope import Envelope


def main(path):
    vectors = json.loads(Path(path).read_bytes())
    failed = 0
    for vector in (*vectors["published"], *vectors["derived"]):
        envelope = Envelope(vectors["token"], vectors["encoding_aes_key"], vector["expected"]["receiveid"])
        passed = envelope.open(vector, vector["encrypt"]).decode() == vector["expected"]["plaintext"]
        print(vector["name"], "passes" if passed else "FAILS")
        failed += not passed
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
