"""What every worker reads: the corpus, and the tables that sample and predict it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import TILE_INPUTS
from word2vec_cli.core.cluster import Cluster
from word2vec_cli.training.data._tables import alias_table, huffman_paths
from word2vec_cli.training.data.corpus import SCAN_TOKENS, Corpus, Lines, measure_lines
from word2vec_cli.training.model.fixed_point import point_for
from word2vec_cli.training.model.weights import Layout, stride_for
from word2vec_cli.training.settings import Settings

ALWAYS = 1 << 31  # the threshold of a word that subsampling never drops
LEAST_THRESHOLD = 2  # occurrences; a word with up to 5 is then always kept
SHORTEST_START, LONGEST_START = 0.05, 0.4


def survival(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The chance that a word survives subsampling: sqrt(t / c) + t / c, t = sample * sum(c).

    On a page or two of text, t has a floor, or most words would never be trained at all.
    """
    if sample == 0:
        return np.ones(len(counts))
    ratio = max(sample * counts.sum(), LEAST_THRESHOLD) / np.maximum(counts, 1)
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def noise_distribution(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """count^exponent, normalised, over the words that occur."""
    weights = np.where(counts > 0, np.maximum(counts, 1).astype(np.float64) ** exponent, 0)
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class TrainingData:
    settings: Settings
    layout: Layout
    ids: NDArray[np.uint32]  # this process's text; `layout.words` marks a word left out
    tokens: int  # in the whole corpus, of which `ids` may be a part
    keep: NDArray[np.uint32]  # by id, the last for all later: 31 random bits below it keep a token
    alias: NDArray[np.uint32]
    path_starts: NDArray[np.int64]
    path_nodes: NDArray[np.uint32]
    path_turns: NDArray[np.uint64]
    touch_rates: NDArray[np.float64]  # by row: expected uses for each token of the corpus
    context_words: float  # in an average window
    outputs_per_word: float
    lines: Lines
    point: int  # if not 0, rows are trained as 16-bit integers, with so many bits after the point

    @classmethod
    def of(
        cls, settings: Settings, corpus: Corpus, cluster: Cluster, continues: bool
    ) -> TrainingData:
        counts, ids, tokens = (
            corpus.vocabulary.counts,
            corpus.ids,
            sum(cluster.share(len(corpus.ids))),
        )
        lines = measure_lines(corpus, settings.cbow, cluster)
        layout = Layout.of(len(counts), settings)
        survives = survival(counts, settings.sample)
        keep = np.concatenate([[ALWAYS], np.ceil(survives[1:] * ALWAYS)]).astype(np.uint32)
        keep = keep[: np.flatnonzero(keep < ALWAYS).max(initial=0) + 2]  # short, to stay cached
        predicted = np.concatenate([[0], counts[1:]])  # the line end never is
        noise = noise_distribution(predicted, settings.ns_exponent)
        starts, nodes, turns = huffman_paths(predicted * settings.hs)

        reach = 2 * settings.radius if settings.full_windows else settings.radius + 1
        context_words = max(1, min(reach, lines.typical - 1))
        groups = 1 if settings.cbow else -(-context_words // TILE_INPUTS)
        centres = predicted * survives / tokens
        # A sampled context is loaded, and so touched, once for each centre that it serves.
        rates = [centres * (1 if settings.window else 1 + context_words)]
        if settings.has_output_vectors:
            rates.append(centres + noise * settings.negative * groups * centres.sum())
        if settings.hs:
            uses = np.repeat(centres, np.diff(starts))
            rates.append(np.bincount(nodes[: len(uses)], uses, layout.words))
        tree_rows = float(centres @ np.diff(starts) / centres.sum())
        outputs = bool(settings.negative) * (1 + settings.negative) + tree_rows
        updates = centres * (tokens * settings.iter * context_words)
        point = point_for(settings, updates, continues, cluster.size)
        tables = keep, alias_table(noise), starts, nodes, turns, np.concatenate(rates)
        return cls(settings, layout, ids, tokens, *tables, context_words, outputs, lines, point)

    @property
    def trained_stride(self) -> int:
        """Floats that a row has the room of, while it is trained."""
        return stride_for(-(-self.layout.size // (2 if self.point else 1)))

    @cached_property
    def line_ends(self) -> NDArray[np.int64]:
        """For -window 0: where each line of `ids` ends, after an end at -1."""
        firsts = range(0, len(self.ids) if self.settings.window == 0 else 0, SCAN_TOKENS)
        ends = (np.flatnonzero(self.ids[at : at + SCAN_TOKENS] == 0) + at for at in firsts)
        return np.concatenate([[-1], *ends, [len(self.ids)]])

    def most_words_loaded(self, tokens: int) -> int:
        """For the windows of a chunk of so many tokens."""
        context = 2 * self.settings.radius
        return tokens + context * (1 if self.settings.window else tokens)

    @cached_property
    def longest_path(self) -> int:
        return int(np.diff(self.path_starts).max())

    @property
    def start_length(self) -> float:
        """Of the random rows. From short ones, much of a run goes on growing away from zero, and
        the more so with many rows to fill, or few updates left after merging runs. Long ones let a
        small vocabulary, or words that repeat, be learned by heart."""
        for_the_rows = max(math.sqrt(self.layout.words) / 600, SHORTEST_START)
        longest = LONGEST_START / self.lines.repeats
        return longest if self.lines.merge_runs else min(longest, for_the_rows)

    @property
    def untrained_loss(self) -> float:
        """The loss per predicted word when every score is 0."""
        if self.settings.softmax:
            return math.log(self.layout.words)
        return self.outputs_per_word * math.log(2)

    @property
    def work_per_token(self) -> float:
        """Roughly, the multiply-adds that a token costs."""
        if self.settings.softmax:
            rows = 3.0 * self.layout.words
        elif self.settings.cbow:
            rows = self.context_words + 3 * self.outputs_per_word
        else:
            rows = 3 * self.context_words * self.outputs_per_word
        return rows * self.layout.stride
