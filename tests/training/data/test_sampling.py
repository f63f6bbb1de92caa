import heapq
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import make_data, recorded_epoch
from support import topic_text

from word2vec_cli.training.data._tables import alias_table, huffman_paths
from word2vec_cli.training.data._windows import Windows
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import ALWAYS, noise_distribution, survival
from word2vec_cli.training.model.weights import Model

COUNTS = st.lists(st.integers(0, 2**40), min_size=2, max_size=60).filter(
    lambda c: sum(map(bool, c)) > 1
)


def windows_of(data, seed=1):
    """Every (words before, centre, words after, rate) of an epoch."""
    schedule = Schedule.of(data, 1)
    windows, epoch = Windows(data, schedule), schedule.epoch([seed], (1, 0), 0)
    for place in range(schedule.chunks):
        words, *columns = (each.tolist() for each in windows.at_place(epoch, place))
        for centre, first, end, rate in zip(*columns, strict=True):
            yield words[first:centre], words[centre], words[centre + 1 : end], rate


def numbered_text(tokens, line):
    """All words differ, so word n has id n + 1."""
    return b"".join(b"w%d%b" % (i, b"\n" if (i + 1) % line == 0 else b" ") for i in range(tokens))


@pytest.mark.parametrize("line", [2, 3, 50, 3000])
def test_each_token_is_a_centre_once_with_its_own_line_around_it(line):
    data, _ = make_data(numbered_text(3000, line), sample=0, window=4, fixed_window=True)
    found = sorted((centre, before + after) for before, centre, after, _ in windows_of(data))
    expected = [
        (i + 1, [j + 1 for j in range(i - 4, i + 5) if j != i and j // line == i // line])
        for i in range(3000)
    ]
    assert found == expected


def test_windows_agree_across_chunks_about_which_words_were_dropped():
    data, _ = make_data(numbered_text(3000, 3000), window=3, fixed_window=True)
    data = replace(data, keep=np.array([ALWAYS, ALWAYS // 3], np.uint32))
    found = sorted((centre, before + after) for before, centre, after, _ in windows_of(data))
    kept = [centre for centre, _ in found]
    assert 500 < len(kept) < 1500
    assert [context for _, context in found] == [
        kept[max(i - 3, 0) : i] + kept[i + 1 : i + 4] for i in range(len(kept))
    ]


def test_a_positions_radius_is_uniform():
    data, _ = make_data(numbered_text(30, 30), sample=0, window=5)
    radii = Counter(
        len(before)
        for seed in range(1000)
        for before, centre, _, _ in windows_of(data, seed)
        if centre == 15
    )
    assert sorted(radii) == [1, 2, 3, 4, 5]
    assert all(150 < count < 250 for count in radii.values())


def test_the_rate_falls_all_through_an_epoch_even_of_one_chunk():
    for tokens in (40, 4000):
        rates = [
            window[3] for window in windows_of(make_data(numbered_text(tokens, 20), sample=0)[0])
        ]
        assert rates == sorted(set(rates), reverse=True)
        assert rates[0] == 1 and rates[-1] < 0.1


@pytest.mark.parametrize("cbow", [0, 1])
def test_the_kernels_get_a_rate_that_falls_with_the_text_done(cbow):
    data, _ = make_data(numbered_text(20_000, 20), sample=0, size=4, cbow=cbow, iter=500)
    plans = [plan for plan in recorded_epoch(data, Model(data.layout), rate=0.02)[1] if plan[1]]
    done = np.cumsum([0, *(len(batches) for _, batches in plans)])
    np.testing.assert_allclose(
        [rate for rate, _ in plans], 0.02 - 0.01 * done[:-1] / done[-1], rtol=0.005
    )


def test_subsampling_follows_the_formula():
    data, _ = make_data(topic_text(50, 1, 60_000, line=60_000), sample=0.005)
    counts = np.bincount(data.ids)
    share = 0.005 * counts.sum() / counts[1:]
    kept = np.bincount([window[1] for window in windows_of(data)])[1:]
    np.testing.assert_allclose(kept, counts[1:] * np.minimum(np.sqrt(share) + share, 1), rtol=0.08)


def recorded_batches(data):
    return [
        batch for _, batches in recorded_epoch(data, Model(data.layout))[1] for batch in batches
    ]


def predictions_of(data):
    """Every (context, target, negatives) of an epoch, as word ids."""
    first = data.layout.first_output
    for means, tiles in recorded_batches(data):
        shared = [row for _, outputs, _ in tiles for row in outputs] if means else []
        assert not means or not any(any(labels) for _, _, labels in tiles)
        for context, (target, *own), labels in means or tiles:
            assert labels == [1] + [0] * len(own)
            yield context, target - first, [row - first for row in own + shared]


@pytest.mark.parametrize(("cbow", "sharers"), [(0, 1), (1, 4)])
@pytest.mark.parametrize("exponent", [0.75, 0, -0.5])
def test_negatives_follow_the_counts_and_never_equal_the_target(exponent, cbow, sharers):
    text = topic_text(60, 1, 60_000)
    data, _ = make_data(text, sample=0, size=4, window=2, ns_exponent=exponent, cbow=cbow)
    data = replace(
        data, lines=data.lines._replace(repeats=1)
    )  # or so few words would share no negatives
    counts, predictions = np.bincount(data.ids)[1:], list(predictions_of(data))
    assert not any(target in negatives for _, target, negatives in predictions)
    drawn = np.bincount([word for _, _, negatives in predictions for word in negatives])
    expected = counts ** float(exponent) * (1 - counts / counts.sum()) ** sharers
    assert drawn[0] == 0
    np.testing.assert_allclose(drawn[1:] / drawn.sum(), expected / expected.sum(), rtol=0.25)


@pytest.mark.parametrize("cbow", [0, 1])
def test_plans_hold_each_window_once_and_neighbours_have_their_own_negatives(cbow):
    text = numbered_text(20_000, 50)
    data, _ = make_data(text, sample=0, size=4, window=3, fixed_window=True, cbow=cbow, iter=200)
    found = sorted(predictions_of(data), key=lambda prediction: prediction[1])
    assert [prediction[:2] for prediction in found] == sorted(
        ((before + after, centre) for before, centre, after, _ in windows_of(data)),
        key=lambda window: window[1],
    )
    shared = [len(set(one[2]) & set(other[2])) for one, other in pairwise(found)]
    assert np.mean(shared) < 0.05
    uses = Counter(word for _, _, negatives in found for word in negatives)
    assert 8 < np.median(list(uses.values())) <= 16


@given(COUNTS)
def test_the_alias_table_holds_the_distribution(counts):
    wanted = noise_distribution(np.array(counts), 0.75)
    thresholds, aliases = alias_table(wanted).T
    held = thresholds / 2**32 + np.bincount(aliases, 1 - thresholds / 2**32, len(counts))
    np.testing.assert_allclose(held / len(counts), wanted, atol=1e-8)
    assert not held[np.array(counts) == 0].any()


@given(COUNTS)
def test_the_tree_is_an_optimal_prefix_code(counts):
    starts, nodes, turns = huffman_paths(np.array(counts))
    heap, optimum = sorted(filter(None, counts)), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        optimum += joined
        heapq.heappush(heap, joined)
    assert int(np.diff(starts) @ np.array(counts)) == optimum
    branches = {}
    for word in np.flatnonzero(counts):
        path = nodes[starts[word] : starts[word + 1]].tolist()
        assert path[0] == 0
        for depth, (node, target) in enumerate(zip(path, [*path[1:], f"word {word}"], strict=True)):
            assert branches.setdefault((node, int(turns[word]) >> depth & 1), target) == target


def test_counts_and_epochs_past_32_bits():
    counts = np.array([2**33, 2**35, 5])
    assert survival(counts, 1e-3)[1] == pytest.approx(0.00125**0.5 + 0.00125)
    data, _ = make_data(b"a b\n", iter=1000)
    huge = np.lib.stride_tricks.as_strided(data.ids, (2**36,), (0,))
    schedule = Schedule.of(type(data)(**vars(data) | {"ids": huge, "tokens": len(huge)}), 64)
    assert schedule.workers == 64 and schedule.chunks * schedule.chunk_tokens == 2**36


@pytest.mark.parametrize("line", [2, 11, 12, 45, 300])
def test_a_whole_line_context_is_a_fair_sample_of_the_line(line):
    data, _ = make_data(numbered_text(3 * line, line), sample=0, window=0)
    met, epochs = np.zeros((3 * line + 1,) * 2), 30
    for seed in range(epochs):
        for context, centre, _, _ in windows_of(data, seed):
            assert len(set(context)) == len(context) == min(line - 1, 10)
            met[centre, context] += 1
    same_line = np.kron(np.eye(3), np.ones((line, line))) - np.eye(3 * line)
    assert not met[1:, 1:][same_line == 0].any()
    np.testing.assert_allclose(met[:, 1:].sum(axis=0), epochs * min(line - 1, 10), rtol=0.3)


@pytest.mark.parametrize(("repeated", "centres"), [(5, 55), (50, 50)])
def test_runs_of_a_word_are_merged_only_where_they_abound(repeated, centres):
    text = b"".join(b"w%d " % i * (1 + (i < repeated)) for i in range(50)) + b"\n"
    assert len(list(windows_of(make_data(text, sample=0)[0]))) == centres
