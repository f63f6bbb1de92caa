"""`word2vec train`"""

from typing import Any

import click

from word2vec_cli.cli import corpus_flags
from word2vec_cli.cli.console import on_failure
from word2vec_cli.cli.parsing import FILE, SWITCH, TRAIN, Flag, OriginalCommand, with_flags
from word2vec_cli.core.errors import warn

FLAGS: dict[str, list[Flag]] = {
    "Files": [
        TRAIN,
        (
            "-output",
            FILE,
            "Where the vectors go; - is standard output. Without it, only count words.",
        ),
        ("-binary", SWITCH, "Write binary vectors, not text. [0]"),
        ("-save-model", FILE, "Write a fastText .bin, which also has vectors for unknown words."),
        ("-classes", click.IntRange(0), "Write this many k-means word classes, not vectors. [0]"),
        ("-save-vocab", FILE, "Write the words and their counts."),
        ("-read-vocab", FILE, "Train exactly these words, in this order."),
        ("-log", FILE, "Write each epoch's loss as a line of JSON."),
        ("-debug", int, "0 is silent, 1 a line an epoch, 2 a progress bar on a terminal. [2]"),
    ],
    "Model": [
        (
            "-preset",
            click.Choice(["fast", "best", "items"]),
            "Flags that fit the corpus; one given beside it wins.",
        ),
        ("-size", int, "Numbers in a vector. [100]"),
        ("-window", int, "Most words on each side that count as context; 0 is the whole line. [5]"),
        ("-cbow", SWITCH, "1 for CBOW, 0 for skip-gram. [1]"),
        ("-negative", int, "Negative samples for each prediction. [5]"),
        ("-hs", SWITCH, "Hierarchical softmax. Add -negative 0 to use it alone. [0]"),
        ("-softmax", SWITCH, "The exact softmax, in place of -negative and -hs. [0]"),
        ("-iter", int, "Epochs. [5 from about 100 MB of text; more on less]"),
        ("-alpha", float, "The first learning rate. [0.05 CBOW, 0.025 skip-gram]"),
        ("-sample", float, "Thin out words that are more frequent than this; 0 keeps all. [1e-3]"),
        ("-min-count", int, "Leave out words that are rarer than this. [5; 1 with -max-vocab]"),
        ("-max-vocab", int, "Keep only this many of the most frequent words. [all]"),
        ("-ns-exponent", float, "Negatives are drawn by count to this power. [0.75]"),
        ("-fixed-window", SWITCH, "Always use the full window. [0]"),
        (
            "-decay",
            float,
            "Shrink the weights by this share each epoch, less as the rate falls. [0]",
        ),
        ("-vectors", click.Choice(["input", "output", "sum"]), "Which matrix is written. [input]"),
        ("-center", SWITCH, "Subtract the mean vector before writing. [0; 1 with -maxn]"),
        (
            "-hold-out",
            int,
            "Train without each line's last N words, and report the hit rate on them. [0]",
        ),
    ],
    "Subwords": [
        ("-maxn", int, "Subwords: character n-grams up to this length are part of each word. [0]"),
        ("-minn", int, "The shortest n-grams. [3, or -maxn if that is less]"),
        ("-bucket", int, "The n-grams' hash buckets. [2000000]"),
    ],
    "Records": corpus_flags.RECORDS,
    "Tokenizing": corpus_flags.TOKENIZING,
    "Stopping and continuing": [
        ("-checkpoint", FILE, "Save the state here each epoch, every 9 minutes, and on Ctrl-C."),
        ("-resume", FILE, "Go on from a checkpoint, on the same corpus."),
        ("-init", FILE, "Start from a checkpoint or any vector file, and add the new words."),
        ("-freeze", SWITCH, "Keep the vectors from -init as they are. [0]"),
    ],
    "Machines": [
        ("-threads", int, "Threads. [the CPUs that this process may use]"),
        ("-seed", int, "With one thread, a seed always gives the same bytes. [1]"),
        (
            "-deterministic",
            SWITCH,
            "The same bytes on any number of cores; -threads is then 8. [0]",
        ),
        ("-mpi", SWITCH, "Train across the ranks that mpiexec started. [0]"),
    ],
}


@click.command(cls=OriginalCommand)
@with_flags(FLAGS)
def train(debug: int = 2, mpi: bool = False, **options: Any) -> None:
    """Learn word vectors from text.

    Every flag takes one dash or two.

    \b
      word2vec -train corpus.txt -output vectors.bin -binary 1
      word2vec -train books/ -tokenize 1 -preset best -output vectors.txt
      word2vec -train sales.csv -field item -group-by customer -preset items -output items.txt
    """
    from word2vec_cli.cli.progress import TrainingReport
    from word2vec_cli.core.cluster import Cluster
    from word2vec_cli.core.mpi import MpiCluster
    from word2vec_cli.training.run import run
    from word2vec_cli.training.settings import SETTING_NAMES, Request

    cluster = MpiCluster() if mpi else Cluster()
    on_failure.append(cluster.abort)  # before anything can fail, or other ranks would wait for ever
    corpus_flags.settle_tokenizing(options)
    flags = {name: options.pop(name) for name in SETTING_NAMES if name in options}
    source = corpus_flags.take_source(options.pop("train"), options)
    request = Request(source, flags, **options)
    leader, format_given = cluster.leads, "binary" in options or flags.get("classes")
    if leader and not format_given and (request.output or "").endswith(".bin"):
        warn(f"{request.output} will hold text, as in the original; add -binary 1 for binary")
    with TrainingReport(request, debug * leader, request.log if leader else None) as report:
        run(request, cluster, report)
    if mpi:
        raise SystemExit  # MPI signs off in exit handlers, which our usual quick exit skips
