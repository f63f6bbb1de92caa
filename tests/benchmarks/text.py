"""Reading text: counting, tokenizing, phrases, line shapes and very large corpora."""

import re
import subprocess
from functools import partial

from benchmarks.harness import OURS, PEERS, alternate, heading, measure, ratio, row
from benchmarks.training import train

SED = r"s/.*/\L&/; s/[^[:alnum:][:space:]_']/ & /g; s/[[:space:]]+/ /g; s/^ | $//g"


def text(inputs):
    heading(
        "Text tools", "Work", "Ours, s", "Peak MB", "Peer", "Its s", "Its peak MB", "Ratio", "Note"
    )

    def compare(name, peer_name, ours, peer, rounds, note=lambda _run: ""):
        mine, theirs = alternate([ours, peer], rounds)
        cells = mine.seconds, mine.peak_mb, peer_name, theirs.seconds, theirs.peak_mb
        row(name, *cells, ratio(theirs, mine), note(mine))

    def writing(program, flag, name):
        (inputs.scratch / name).unlink(missing_ok=True)
        return measure([*program, "-train", inputs.corpus, flag, inputs.scratch / name])

    def same_phrases(_run):
        ours, theirs = (
            set(re.findall(rb"(?<!\S)[^\s_]+_\S+", (inputs.scratch / name).read_bytes()))
            for name in ("ours", "theirs")
        )
        return f"{len(ours & theirs) / max(len(ours | theirs), 1):.1%} the same phrases"

    ours = partial(writing, [OURS], "-save-vocab", "ours")
    compare(
        "`-save-vocab`",
        "original",
        ours,
        partial(writing, [PEERS / "word2vec"], "-save-vocab", "theirs"),
        5,
    )
    ours = partial(writing, [OURS, "phrase"], "-output", "ours")
    original = partial(writing, [PEERS / "word2phrase"], "-output", "theirs")
    compare("`phrase`", "original", ours, original, 1, same_phrases)
    raw = inputs.raw or inputs.prefix(10)
    compare(
        "`tokenize`",
        "sed",
        partial(measure, [OURS, "tokenize", raw]),
        partial(measure, ["sed", "-E", SED, raw], env={"LC_ALL": "C.UTF-8"}),
        5,
        lambda run: f"{raw.stat().st_size / run.seconds / 1e6:.0f} MB/s",
    )


def shapes(inputs):
    words = inputs.corpus.read_bytes().split()
    one_line, short_lines, packed = (inputs.scratch / name for name in ("one", "three", "packed"))
    one_line.write_bytes(b" ".join(words))
    short_lines.write_bytes(
        b"\n".join(b" ".join(words[i : i + 3]) for i in range(0, len(words), 3))
    )
    measure(["gzip", "-c", inputs.corpus], stdout=packed)
    cases = {
        "plain": inputs.corpus,
        "one line": one_line,
        "three words a line": short_lines,
        "gzip": packed,
    }
    jobs = [partial(train, inputs, [OURS], corpus=path) for path in cases.values()]
    *runs, zcat = alternate([*jobs, partial(measure, ["zcat"], packed)], 3)
    heading(
        "The same words, saved in other ways", "File", "Seconds", "Cores busy", "Time against plain"
    )
    for name, run in zip(cases, runs, strict=True):
        row(name, run.seconds, run.cpu_seconds / run.seconds, ratio(run, runs[0]))
    row("`zcat` alone", zcat.seconds, "", "")


def large(inputs):
    heading(
        "Large corpora, one epoch",
        "Corpus",
        "Seconds",
        "Million words/s",
        "MB not file-backed",
        "Vocabulary",
    )

    def report(name, corpus, flags):
        run = train(inputs, [OURS], f"-iter 1 {flags}", corpus=corpus)
        found = re.search(r"Vocabulary: (\S+) words.*corpus: (\S+) words", run.stderr)
        row(
            name,
            run.seconds,
            int(found[2].replace(",", "")) / run.seconds / 1e6,
            run.private_mb,
            found[1],
        )

    path, content = inputs.scratch / "large.txt", inputs.corpus.read_bytes()
    copies = -(-5 * 10**9 // len(content))
    report("plain", inputs.corpus, "")
    with path.open("wb") as file:
        file.writelines([*[content] * copies, b"the-very-end " * (5 * copies)])
    subprocess.run(["sync"], check=True)
    report("5 GB: copies of it, then a marker word", path, f"-min-count {5 * copies}")
    subprocess.run(
        [OURS, "vector", inputs.scratch / "trained", "the-very-end"],
        check=True,
        capture_output=True,
    )
    with path.open("wb") as file:
        file.writelines([content, *(b"token%d\n" % i for i in range(20_000_000))])
    report("plain, and 20 million distinct tokens", path, "")
    path.unlink()
