"""Baskets whose right answer is known: item `g3_7` belongs to group 3, and a line has one group."""

import numpy as np
from support import unit


def _zipf(count):
    weights = 1 / np.arange(1, count + 1)
    return weights / weights.sum()


def baskets(lines, groups=100, items=50, repeats=1, shuffles=0, lengths=(4, 11), seed=1):
    """Groups and their items follow Zipf's law. An item stands up to `repeats` times in a row,
    or anywhere in its line after a shuffle."""
    chance, text = np.random.default_rng(seed), []
    for group in chance.choice(groups, lines, p=_zipf(groups)):
        drawn = chance.choice(items, chance.integers(*lengths, endpoint=True), p=_zipf(items))
        drawn = drawn.repeat(chance.integers(1, repeats, len(drawn), endpoint=True))
        for _ in range(shuffles):
            chance.shuffle(drawn)
        text.append(" ".join([f"g{group}_{item}" for item in drawn.tolist()]) + "\n")
    return "".join(text).encode()


def group_score(vectors, asked=None):
    """The share of the five nearest items that are of the asked item's group."""
    items = [word for word in vectors if word.startswith(b"g")]
    groups = np.array([item.partition(b"_")[0] for item in items])
    with np.errstate(invalid="ignore"):
        units = unit([vectors[item] for item in items])
    cosines = np.nan_to_num(units @ units.T, nan=-2)
    np.fill_diagonal(cosines, -3)
    right = groups[np.argpartition(-cosines, 5)[:, :5]] == groups[:, None]
    return right[[asked is None or item in asked for item in items]].mean()


def inflected(lines=4000, stems=60, topics=6, seed=0):
    """A line keeps to one topic's stems, each with an ending. Returns it and each topic's stems.
    No stem of the first topic ever takes the ending `ovat`."""
    chance, letters = np.random.default_rng(seed), list("bcdfghjklmnprsz")
    by_topic = np.array(["".join(chance.choice(letters, 6)) for _ in range(stems)]).reshape(
        topics, -1
    )
    endings, text = ["a", "ami", "ech", "ou", "ovat"], []
    for topic in chance.integers(topics, size=lines):
        allowed = endings if topic else endings[:-1]
        words = zip(chance.choice(by_topic[topic], 8), chance.choice(allowed, 8), strict=True)
        text.append(" ".join(map("".join, words)) + "\n")
    return "".join(text).encode(), by_topic.tolist()
