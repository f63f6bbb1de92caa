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
