"""Rebuilds the shipped weights: python -m benchmarks.frustration.train GOEMOTIONS.jsonl

Needs scikit-learn. Rows are {"source": "goemotions", "text", "frustrated"}, true for anger or annoyance.
"""

import json
import sys
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from gateway.frustration import words

CREDIT = """\
# Built by benchmarks/frustration/train.py from model-labelled examples and phrases, and from GoEmotions:
# Demszky, Movshovitz-Attias, Ko, Cowen, Nemade and Ravi, ACL 2020, labelled by their raters.
# github.com/google-research/google-research, CC BY 4.0 (creativecommons.org/licenses/by/4.0).
# Changed: anger and annoyance are one label, and only fitted weights are kept.
"""
SMALLEST_KEPT = 0.12


def examples(goemotions):
    """Text, label and how much it counts. Ours are few, but are about customer service and cover Chinese."""
    for row in map(json.loads, goemotions.read_text(encoding="utf-8").splitlines()):
        if row["source"] != "goemotions":
            sys.exit(f"Only GoEmotions may go into shipped weights, not {row['source']}.")
        yield row["text"], row["frustrated"], 3 if row["frustrated"] else 1 / 3
    for line in Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines():
        if line[0] in "+-":
            yield from ((text, line[0] == "+", 6) for text in line[2:].split("|"))
    # Chinese characters carry meaning alone, so listed phrases teach something about unlisted ones.
    for phrase, (_, weight) in words.lexicon():
        if not phrase[0].isascii() and not 0 < weight < 1:
            yield "".join(phrase), weight > 0, 1 if weight > 0 else 2


def vector(text):
    found = words.features(words.tokens_of(words.plain(text)))
    return dict.fromkeys(sorted(found), 1 / words.scale(len(found)))


def main(goemotions):
    texts, labels, counts = zip(*examples(Path(goemotions)), strict=True)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(map(vector, texts))
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(C=2, max_iter=1000).fit(matrix, labels, sample_weight=counts)
    uses = matrix.getnnz(axis=0)
    kept = [
        f"{feature}\t{weight:.2f}\n"
        for feature, weight, used in zip(vectorizer.feature_names_, model.coef_[0], uses, strict=True)
        if abs(weight) >= SMALLEST_KEPT and (used >= 3 or not feature.isascii()) and "#" not in feature
    ]
    Path(words.__file__).with_name("weights.tsv").write_text(CREDIT + "".join(kept), encoding="utf-8")
    print(f"{len(kept)} weights from {len(texts)} examples")


if __name__ == "__main__":
    main(*sys.argv[1:])
