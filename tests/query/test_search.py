import numpy as np
import pytest
from support import binary_file, saved, unit

from word2vec_cli.core.errors import InputWarning
from word2vec_cli.query.search import Query, Searcher
from word2vec_cli.vectors.read import open_vectors


def searcher_of(matrix, among=None):
    words = [b"w%d" % i for i in range(len(matrix))]
    return Searcher(open_vectors(saved("v", binary_file(words, matrix))), among)


@pytest.mark.parametrize("multiply", [False, True])
@pytest.mark.parametrize(
    ("rows", "size", "count"), [(5, 3, 1), (97, 17, 17), (1500, 100, 150), (200, 301, 65)]
)
def test_results_match_numpy(isa, multiply, rows, size, count):
    chance = np.random.default_rng(0)
    matrix = chance.normal(size=(rows, size)) * 10.0 ** chance.integers(-25, 25, (rows, 1))
    triples = [chance.permutation(rows)[:3].tolist() for _ in range(count)]
    stored = matrix.astype(np.float32)
    queries = [
        Query([(stored[a], -1), (stored[b], 1), (stored[c], 1)], {a, b, c}) for a, b, c in triples
    ]
    units = unit(matrix)
    for (a, b, c), found in zip(
        triples, searcher_of(matrix).nearest(queries, 10, multiply), strict=True
    ):
        near = (1 + units @ units[[a, b, c]].T) / 2
        product = near[:, 1] * near[:, 2] / (near[:, 0] + 0.001)
        scores = product if multiply else units @ unit(units[b] - units[a] + units[c])
        best = [row for row in np.argsort(-scores) if row not in (a, b, c)][:10]
        assert [row for row, _ in found] == best
        np.testing.assert_allclose(
            [score for _, score in found], scores[best], rtol=1e-4, atol=1e-6
        )


def test_scores_below_zero_are_in_order_too():
    angles = np.random.default_rng(0).permutation(np.linspace(0.1, 3, 60))
    searcher = searcher_of(np.column_stack([np.cos(angles), np.sin(angles)]))
    [found] = searcher.nearest([Query([(np.float32([1, 0]), 1)])], 55)
    assert [row for row, _ in found] == np.argsort(angles)[:55].tolist()


def test_ties_go_to_the_earlier_row_and_among_limits_the_rows():
    matrix, query = np.ones((30_000, 64)), [Query([(np.ones(64, np.float32), 1)], {0})]
    assert [row for row, _ in next(searcher_of(matrix).nearest(query, 3))] == [1, 2, 3]
    assert [row for row, _ in next(searcher_of(matrix, {29_000, 0, 7}).nearest(query, 9))] == [
        7,
        29_000,
    ]


@pytest.mark.parametrize("multiply", [False, True])
def test_rows_without_a_direction_are_never_ranked(isa, multiply):
    matrix = [[1, 0], [0, 0], [np.nan, 1], [np.inf, 1], [-1, 0]]
    with pytest.warns(InputWarning, match="3 rows, such as 'w1'"):
        [found] = searcher_of(matrix).nearest([Query([(np.float32([1, 0]), 1)], {0})], 5, multiply)
    assert [row for row, _ in found] == [4]


def test_a_query_need_not_be_a_row():
    [found] = searcher_of([[1, 0], [0, 1]]).nearest([Query([(np.float32([3, 4]), 1)])], 2)
    assert list(found) == [(1, pytest.approx(0.8)), (0, pytest.approx(0.6))]


def hard_to_round(kind, chance, rows, size):
    matrix = chance.normal(size=(rows, size))
    if kind == "alike":
        return 1 + 0.1 * matrix
    if kind == "the same but for rounding":
        return matrix[0] * chance.uniform(1, 2, (rows, 1))
    if kind == "one large value":  # every other one is lost in rounding, all to the same side
        return np.where(
            np.arange(size) == chance.integers(3, size=(rows, 1)), 300, 1 + 0.1 * matrix
        )
    if kind == "signs":  # the largest products
        return np.sign(matrix + 1.5)
    return matrix * 10.0 ** chance.integers(-25, 25, (rows, 1)) * (chance.random((rows, 1)) < 0.99)


@pytest.mark.filterwarnings("ignore::word2vec_cli.core.errors.InputWarning")
@pytest.mark.parametrize("kind", ["alike", "one large value", "signs", "any length"])
@pytest.mark.parametrize("size", [3, 50, 301])
def test_screening_many_queries_changes_no_bit_of_any_answer(isa, kind, size):
    matrix = hard_to_round(kind, np.random.default_rng(0), 6000, size).astype(np.float32)
    searcher, asked = searcher_of(matrix), np.flatnonzero(matrix.any(axis=1))[::5].tolist()
    queries = [Query([(matrix[row], 1)], {row}) for row in asked]
    together = [list(each) for each in searcher.nearest(queries, 3)]
    few_at_once = (queries[first : first + 16] for first in range(0, len(queries), 16))
    assert together == [list(each) for few in few_at_once for each in searcher.nearest(few, 3)]
    of_all = dict(searcher.all_nearest(3))
    scores = [
        [[score for _, score in each] for each in way] for way in (together, map(of_all.get, asked))
    ]
    np.testing.assert_allclose(*scores, atol=2e-6)


@pytest.mark.filterwarnings("ignore::word2vec_cli.core.errors.InputWarning")
@pytest.mark.parametrize("kind", ["the same but for rounding", "one large value", "any length"])
@pytest.mark.parametrize("size", [16, 50, 301])
def test_a_query_by_itself_gets_every_bit_of_its_answer_in_a_batch(isa, kind, size):
    matrix = hard_to_round(kind, np.random.default_rng(0), 3001, size).astype(np.float32)
    queries = [Query([(matrix[row], 1)], {row}) for row in np.flatnonzero(matrix.any(axis=1))[:20]]
    together = list(map(list, searcher_of(matrix).nearest(queries, 3)))
    searcher = searcher_of(matrix)  # which has measured no row's length yet
    assert together == [list(next(searcher.nearest([query], 3))) for query in queries]


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_one_query_hears_of_a_late_row_without_a_direction(isa, value):
    matrix = np.random.default_rng(0).normal(size=(1000, 40)).astype(np.float32)
    matrix[999] = value
    with pytest.warns(InputWarning, match="1 row, such as 'w999'"):
        next(searcher_of(matrix).nearest([Query([(matrix[0], 1)])], 1))
