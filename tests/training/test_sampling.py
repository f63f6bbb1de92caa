import heapq
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import make_task, recorded_epoch
from support import topic_text

from word2vec_cli.training._tables import alias_table, huffman_paths
from word2vec_cli.training._windows import Windows
from word2vec_cli.training.model import Model
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.task import noise_distribution, survival

COUNTS = st.lists(st.integers(0, 2**40), min_size=2, max_size=60).filter(
    lambda c: sum(map(bool, c)) > 1
)


def windows_of(task, seed=1):
    """Every (words before, centre, words after, rate) of an epoch."""
    schedule = Schedule.of(task, 1)
    windows, epoch = Windows(task, schedule), schedule.epoch([seed], (1, 0), 0)
    for visit in range(schedule.chunks):
        words, *columns = (each.tolist() for each in windows.of_visit(epoch, visit))
        for centre, first, end, rate in zip(*columns, strict=True):
            yield words[first:centre], words[centre], words[centre + 1 : end], rate


def numbered_text(tokens, line):
    """All words differ, so word n has id n + 1."""
    return b"".join(b"w%d%b" % (i, b"\n" if (i + 1) % line == 0 else b" ") for i in range(tokens))


@pytest.mark.parametrize("line", [2, 3, 50, 3000])
def test_each_token_is_a_centre_once_with_its_own_line_around_it(line):
    task, _ = make_task(numbered_text(3000, line), sample=0, window=4, fixed_window=True)
    found = sorted((centre, before + after) for before, centre, after, _ in windows_of(task))
    expected = [
        (i + 1, [j + 1 for j in range(i - 4, i + 5) if j != i and j // line == i // line])
        for i in range(3000)
    ]
    assert found == expected


def test_windows_agree_across_chunks_about_which_words_were_dropped():
    task, _ = make_task(numbered_text(3000, 3000), sample=2e-5, window=3, fixed_window=True)
    found = sorted((centre, before + after) for before, centre, after, _ in windows_of(task))
    kept = [centre for centre, _ in found]
    assert 500 < len(kept) < 1500
    assert [context for _, context in found] == [
        kept[max(i - 3, 0) : i] + kept[i + 1 : i + 4] for i in range(len(kept))
    ]


def test_a_positions_radius_is_uniform():
    task, _ = make_task(numbered_text(30, 30), sample=0, window=5)
    radii = Counter(
        len(before)
        for seed in range(1000)
        for before, centre, _, _ in windows_of(task, seed)
        if centre == 15
    )
    assert sorted(radii) == [1, 2, 3, 4, 5]
    assert all(150 < count < 250 for count in radii.values())


def test_the_rate_falls_all_through_an_epoch_even_of_one_chunk():
    for tokens in (40, 4000):
        rates = [
            window[3] for window in windows_of(make_task(numbered_text(tokens, 20), sample=0)[0])
        ]
        assert rates == sorted(set(rates), reverse=True)
        assert rates[0] == 1 and rates[-1] < 0.1


def test_subsampling_follows_the_formula():
    task, _ = make_task(topic_text(50, 1, 60_000, line=60_000), sample=0.005)
    counts = np.bincount(task.ids)
    share = 0.005 * counts.sum() / counts[1:]
    kept = np.bincount([window[1] for window in windows_of(task)])[1:]
    np.testing.assert_allclose(kept, counts[1:] * np.minimum(np.sqrt(share) + share, 1), rtol=0.08)


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5])
def test_negatives_follow_the_counts_and_never_equal_the_target(exponent):
    task, _ = make_task(topic_text(30, 1, 40_000), sample=0, size=4, ns_exponent=exponent)
    counts = np.bincount(task.ids)[1:]
    steps = [step for plan in recorded_epoch(task, Model(task.layout))[1] for step in plan[2]]
    assert not any(outputs[0] in outputs[1:] for _, outputs, _ in steps)
    assert all(labels == [1] + [0] * (len(labels) - 1) for _, _, labels in steps)
    drawn = np.bincount([row - task.layout.words for step in steps for row in step[1][1:]])
    expected = counts ** float(exponent) * (1 - counts / counts.sum())
    assert drawn[0] == 0
    np.testing.assert_allclose(drawn[1:] / drawn.sum(), expected / expected.sum(), rtol=0.2)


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
    task, _ = make_task(b"a b\n", iter=1000)
    huge = np.lib.stride_tricks.as_strided(task.ids, (2**36,), (0,))
    schedule = Schedule.of(type(task)(**vars(task) | {"ids": huge, "tokens": len(huge)}), 64)
    assert schedule.workers == 64 and schedule.chunks * schedule.chunk_tokens == 2**36
