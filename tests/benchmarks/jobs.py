"""Whole jobs against the script that a user would otherwise write, and at ten times the size."""

import json
import lzma
import shutil
from functools import partial
from itertools import cycle, islice

from benchmarks.harness import OURS, SCRIPT, alternate, heading, measure, ratio, row
from benchmarks.queries import random_vectors

ROWS, LINES = 20_000, 100_000


def _short_lines(inputs, count):
    words, path = inputs.prefix(100).read_bytes().split()[: 15 * count], inputs.scratch / "lines"
    lines = [b" ".join(words[at : at + 15]) + b"\n" for at in range(0, len(words), 15)]
    path.write_bytes(b"".join(islice(cycle(lines), count)))
    return path


def _cases(inputs, scale):
    """Each is a name, our arguments and the script's."""
    folder, out = inputs.scratch, inputs.scratch / "out"
    a, b = (
        random_vectors(folder / name, ROWS * scale, 100, seed) for seed, name in enumerate("ab")
    )
    trained, lines = folder / "words.bin", _short_lines(inputs, LINES * scale)
    if not trained.exists():
        measure([OURS, "-train", inputs.prefix(10), "-output", trained, "-binary", 1])
    if (sales := inputs.data / "corpora/retail.csv.xz").exists():
        names, _, records = lzma.decompress(sales.read_bytes()).partition(b"\n")
        (log := folder / "log.csv").write_bytes(names + b"\n" + records * scale)
        flags = ["-field", "StockCode", "-group-by", "CustomerID", "-order-by", "InvoiceDate"]
        yield "Grouping the shop's log", ["tokenize", log, *flags], ["group", log]
    yield "`embed`", ["embed", trained, lines, "--output", out], ["embed", trained, lines, out]
    yield "`accuracy --next`", ["accuracy", trained, "--next", lines], ["next", trained, lines]
    yield "`distance --all`", ["distance", a, "--all", "--top", 10], ["all", a]
    yield "`compare`", ["compare", a, b], ["compare", a, b]
    yield "`align`", ["align", a, b, out], ["align", a, b, out]
    yield "`classes`", ["classes", a, 500], ["classes", a, 500]
    yield "`words`", ["words", a], ["words", a]
    yield "`convert --normalize`", ["convert", a, out, "--normalize"], ["normalize", a, out]


def jobs(inputs):
    usual = {
        name: alternate([partial(measure, [OURS, *ours]), partial(measure, [*SCRIPT, *peer])], 1)
        for name, ours, peer in _cases(inputs, 1)
    }
    title = f"Jobs, on {ROWS:,} x 100 or {LINES:,} lines, and on ten times that"
    heading(
        title,
        "Job",
        "Ours, s",
        "Against the script",
        "MB",
        "Ten times: s",
        "Against the script",
        "MB",
    )
    for name, ours, peer in _cases(inputs, 10):
        small, theirs = usual[name]
        large = measure([OURS, *ours])
        # A script that takes seconds on the usual size would take many minutes.
        against = ratio(measure([*SCRIPT, *peer]), large) if theirs.seconds < 3 else ""
        row(
            name,
            small.seconds,
            ratio(theirs, small),
            small.private_mb,
            large.seconds,
            against,
            large.private_mb,
        )


def records(inputs):
    heading("Reading and embedding at scale", "Work", "Ours, s", "Peer", "Its s", "Ratio")
    text, lines = inputs.scratch / "text", inputs.prefix(100).read_text().splitlines()
    jsonl = "".join(
        json.dumps({"id": n, "stars": 4.5, "text": line}) + "\n" for n, line in enumerate(lines)
    )
    with text.open("w") as plain, text.with_suffix(".jsonl").open("w") as wrapped:
        for _ in range(10):
            plain.write("\n".join([*lines, ""]))
            wrapped.write(jsonl)
    ours, peer = alternate(
        [
            partial(measure, [OURS, "-train", *source, "-save-vocab", "-"])
            for source in ([text.with_suffix(".jsonl"), "-field", "text"], [text])
        ],
        3,
    )
    row(
        "Counting ten copies as JSON lines",
        ours.seconds,
        "As text",
        peer.seconds,
        ratio(peer, ours),
    )
    if shutil.which("fasttext"):
        model, lines = inputs.scratch / "model", _short_lines(inputs, 10 * LINES)
        measure([OURS, "-train", inputs.prefix(10), "-maxn", 6, "-save-model", model])
        ours = measure([OURS, "embed", model], lines)
        peer = measure(["fasttext", "print-sentence-vectors", model], lines)
        row(
            "`embed` of 1M lines, as text",
            ours.seconds,
            "fastText",
            peer.seconds,
            ratio(peer, ours),
        )
