"""The retail task: is a customer's next item among the ten nearest to the one before it?"""

import csv
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from support import unit

from benchmarks.counting import cooccurrence

HELD_OUT, NEAREST = 3, 10


class Log(NamedTuple):
    lines: list  # a customer's items, without those held out
    questions: list  # (item, the item that followed it)

    @property
    def text(self):
        return b"".join(b" ".join(line) + b"\n" for line in self.lines)


def sales(path):
    """Each sale to a known customer, as (day, customer, item)."""
    with open(path, newline="") as file:
        return [
            (sale["InvoiceDate"].split()[0], sale["CustomerID"], item.encode())
            for sale in csv.DictReader(file)
            if sale["CustomerID"] and (item := sale["StockCode"].replace(" ", "_"))
        ]


def by_customer(some_sales):
    lines = {}
    for _day, customer, item in some_sales:
        lines.setdefault(customer, []).append(item)
    return list(lines.values())


def hold_out(lines):
    log = Log([], [])
    for line in lines:
        asked = len(line) >= HELD_OUT + 2
        log.lines.append(line[:-HELD_OUT] if asked else line)
        if asked:
            log.questions.extend((a, b) for a, b in pairwise(line[-HELD_OUT - 1 :]) if a != b)
    return log


def _hit_rate(items, scores, questions):
    np.fill_diagonal(scores, -np.inf)
    best = np.argpartition(-scores, NEAREST)[:, :NEAREST].tolist()
    nearest = {item: {items[i] for i in row} for item, row in zip(items, best, strict=True)}
    return 100 * np.mean([after in nearest.get(item, ()) for item, after in questions])


def hit_rate(vectors, questions):
    """In percent. An unknown item is a miss."""
    items = [item for item, vector in vectors.items() if item != b"</s>" and vector.any()]
    units = unit([vectors[item] for item in items]).astype(np.float32)
    return _hit_rate(items, units @ units.T, questions)


def counting_hit_rate(log):
    """Names the items that most often stand within three places, the popular first among ties."""
    items, matrix = cooccurrence(log.lines, 1, [1, 1, 1])
    return _hit_rate(items, matrix.toarray() - np.linspace(0, 0.5, len(items)), log.questions)
