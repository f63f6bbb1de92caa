"""From the text that a request names to a vocabulary and this process's word ids."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.core.errors import UserError
from word2vec_cli.corpus.encode import Encoder
from word2vec_cli.corpus.hold_out import HoldOut
from word2vec_cli.corpus.source import Source
from word2vec_cli.corpus.vocabulary import EMPTY_CORPUS, Census, Selection, Vocabulary
from word2vec_cli.files.content import BLOCK_BYTES
from word2vec_cli.training.data._windows import repeats
from word2vec_cli.training.settings import Settings

SHARED_BLOCK_BYTES = 1 << 16  # ranks take blocks by turns, so each sees every part of the text
SCAN_TOKENS = 1 << 20
RUN_SHARE = 0.3


class Corpus(NamedTuple):
    vocabulary: Vocabulary
    ids: NDArray[np.uint32]
    held_out: Sequence[bytes] = ()  # blocks of lines


class Lines(NamedTuple):
    """Line lengths, counting only the words of the vocabulary."""

    longest: int
    typical: float  # the length of the line that an average word is in
    repeats: float  # how many times a word stands among its neighbours; at least 1
    merge_runs: bool  # whether a word that follows itself is passed over


def _own_blocks(
    blocks: Iterable[bytes], cluster: Cluster, whole_lines: bool
) -> Iterator[tuple[int, bytes]]:
    turn = 0
    for number, block in enumerate(blocks):
        if turn % cluster.size == cluster.rank:
            yield number, block
        turn += not whole_lines or block.endswith((b"\n", b"\r"))


def read_corpus(
    source: Source,
    settings: Settings,
    selection: Selection,
    cluster: Cluster,
    threads: int,
    on_bytes: Callable[[int], None],
    keep_ids: bool,
) -> Corpus:
    source, held = source.tokenized(settings.tokenizer), HoldOut(settings.hold_out)
    size = SHARED_BLOCK_BYTES if cluster.size > 1 else BLOCK_BYTES
    text = held.without_ends(source.tokens(size)) if settings.hold_out else source.blocks(size)
    with Encoder(threads, None if settings.hold_out else source.tokenizer, keep_ids) as encoder:
        blocks = _own_blocks(text, cluster, whole_lines=settings.window == 0)
        censuses = cluster.gather(encoder.count(blocks, on_bytes))
        chosen = selection.choose(reduce(Census.absorb, censuses)) if censuses else None
        vocabulary = cluster.broadcast(chosen)
        _check_words(vocabulary, selection, least=2 if keep_ids else 1)
        ids = encoder.ids(vocabulary.words) if keep_ids else np.empty(0, np.uint32)
    if settings.hold_out and not any(held.asked):
        raise UserError(
            f"-hold-out {settings.hold_out} takes nothing, since no line has two words more than "
            "that; an event log needs -group-by"
        )
    return Corpus(vocabulary, ids, held.asked)


def _check_words(vocabulary: Vocabulary, selection: Selection, least: int) -> None:
    if not vocabulary.corpus_words:
        raise UserError(EMPTY_CORPUS)
    present = np.count_nonzero(vocabulary.counts[1:])
    if present >= least:
        return
    if vocabulary.corpus_distinct == 1:
        cause = "training needs at least two distinct words"
    elif selection.listed is not None:
        cause = f"{present} of them are in the vocabulary given; check -read-vocab or -resume"
    elif selection.max_words == 1:
        cause = "training needs at least two; raise -max-vocab"
    else:
        cause = f"{present} reach -min-count {selection.min_count}; lower -min-count"
    raise UserError(
        f"the corpus has {vocabulary.corpus_words:,} words, "
        f"{vocabulary.corpus_distinct:,} distinct; {cause}"
    )


def measure_lines(corpus: Corpus, cbow: bool, cluster: Cluster) -> Lines:
    """From the first part of the text that has a line of two words."""
    longest = squares = words = open_line = 0
    ids = corpus.ids[:0]
    for first in range(0, len(corpus.ids), SCAN_TOKENS):
        ids = corpus.ids[first : first + SCAN_TOKENS]
        ids = ids[ids != len(corpus.vocabulary)]
        lengths = np.diff(np.flatnonzero(ids == 0), prepend=-1 - open_line, append=len(ids)) - 1
        open_line, closed = int(lengths[-1]), lengths[:-1].astype(np.float64)
        longest = max(longest, int(lengths.max()))
        squares, words = squares + int(closed @ closed), words + int(closed.sum())
        if longest > 1:
            break
    typical = (squares + open_line**2) / max(words + open_line, 1)
    counts = corpus.vocabulary.counts
    lines = max(cluster.share(Lines(longest, typical, *_measure_repeats(ids, counts[1:], cbow))))
    if lines.longest < 2:
        raise UserError(
            f"none of the {counts[0]:,} lines has two words of the vocabulary, so no "
            "word has any context; put a sentence on each line, add -group-by, or lower -min-count"
        )
    return lines


def _measure_repeats(
    ids: NDArray[np.uint32], counts: NDArray[np.int64], cbow: bool
) -> tuple[float, bool]:
    """In a log of reloads or quantities, a CBOW context is mostly the word that it must predict. So
    runs are merged where words follow themselves often, and far more often than by chance."""
    ids = ids[ids != 0]
    follows_itself = ids[1:] == ids[:-1]
    by_chance = np.square(counts / counts.sum()).sum()
    merge_runs = cbow and bool(follows_itself.sum() > max(RUN_SHARE, 4 * by_chance) * len(ids))
    return repeats(ids[1:][~follows_itself] if merge_runs else ids), merge_runs


def fingerprint(corpus: Corpus, cluster: Cluster) -> str:
    parts = cluster.share(hashlib.sha256(corpus.ids.data).digest())
    return hashlib.sha256(
        b"%b%d" % (b"".join(parts), corpus.vocabulary.corpus_distinct)
    ).hexdigest()
