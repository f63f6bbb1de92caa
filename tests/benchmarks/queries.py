"""Queries and conversion against the original and gensim, with the file in the page cache."""

import subprocess
from functools import partial

import numpy as np

from benchmarks.harness import GENSIM, OURS, PEERS, SCRIPT, alternate, heading, measure, ratio, row
from benchmarks.training import train


def random_vectors(path, rows, size=300, seed=1):
    block = np.random.default_rng(seed).standard_normal((min(rows, 200_003), size), np.float32)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (rows, size))
        file.writelines(b"w%d %b\n" % (i, block[i % len(block)].tobytes()) for i in range(rows))
    return path


def _compare(name, peer_name, ours, peer, rounds=3):
    mine, theirs = alternate([ours, peer], rounds)
    row(name, mine.seconds, mine.private_mb, peer_name, theirs.seconds, ratio(theirs, mine))


def queries(inputs):
    train(inputs, [OURS])
    binary = (inputs.scratch / "trained").rename(inputs.scratch / "vectors.bin")
    text, other = inputs.scratch / "vectors.txt", inputs.scratch / "converted"
    measure([OURS, "convert", binary, text, "--to", "text"])
    words = [line.split()[0] for line in text.read_text().splitlines()[2:]]
    heading("Queries", "Work", "Ours, s", "MB not file-backed", "Peer", "Its s", "Ratio")

    def against_distance(name, vectors, asked, rounds):
        lines, with_exit = inputs.scratch / "asked.txt", inputs.scratch / "asked-exit.txt"
        lines.write_text("\n".join([*asked, ""]))
        with_exit.write_text("\n".join([*asked, "EXIT\n"]))
        ours = partial(measure, [OURS, "distance", vectors], lines)
        original = partial(measure, [PEERS / "word2vec-distance", vectors], with_exit)
        _compare(name, "original", ours, original, rounds)

    shape = f"{len(words) + 1:,} x 100"
    against_distance(f"One query, binary, {shape}", binary, words[:1], 11)
    against_distance(f"2,000 queries, {shape}", binary, (words * 2000)[:2000], 7)
    for millions in (1, 3):
        large = random_vectors(inputs.scratch / "large.bin", millions * 10**6)
        subprocess.run(["sync"], check=True)
        against_distance(f"One query, binary, {millions}M x 300", large, ["w7"], 3)
        large.unlink()
    table = random_vectors(inputs.scratch / "table.bin", 73_000, 200)
    measure([OURS, "convert", table, other, "--to", "npy"])
    ours = partial(measure, [OURS, "distance", table, "--all", "--top", 10])
    _compare(
        "`distance --all`, 73,000 x 200",
        "faiss",
        ours,
        partial(measure, [*SCRIPT, "faiss", other]),
        1,
    )
    ours, gensim = (
        partial(measure, [*each, "distance", text, words[0]]) for each in ([OURS], GENSIM)
    )
    _compare(f"One query, text, {shape}", "gensim", ours, gensim)
    ours, original = (
        partial(measure, [*each, binary, 30000], inputs.questions)
        for each in ([OURS, "accuracy"], [PEERS / "word2vec-compute-accuracy"])
    )
    _compare("`accuracy`, top 30,000", "original", ours, original, 1)

    def convert(program, source, suffix, *flags):
        other.with_suffix(suffix).unlink(missing_ok=True)
        return measure([*program, "convert", source, other.with_suffix(suffix), *flags])

    for source, suffix, style in ((binary, ".txt", "text"), (text, ".bin", "binary")):
        ours = partial(convert, [OURS], source, suffix, "--to", style)
        _compare(f"`convert` to {style}", "gensim", ours, partial(convert, GENSIM, source, suffix))
