import numpy as np
import oracle
import pytest
from support import flags, parse_binary, refusal, saved, topic_score, topic_text, train

from word2vec_cli.training.trainers.softmax import softmax_step

CBOW = ([0, 0, 1, 1], [1, 2, 2, 2]), ([0, 1], [3, 1])
SKIP_GRAM = ([0, 1], [3, 1]), ([0, 0, 0, 1], [1, 2, 2, 4])


@pytest.mark.parametrize(("batch", "context_words"), [(CBOW, 2), (SKIP_GRAM, 1)])
def test_a_step_descends_the_cross_entropy(batch, context_words):
    sources, targets = (tuple(map(np.array, side)) for side in batch)

    def cross_entropy(weights):
        total = 0
        for example, word in zip(*targets, strict=True):
            scores = weights[1, 1:] @ weights[0, sources[1][sources[0] == example]].mean(axis=0)
            total -= np.log(np.exp(scores[word - 1]) / np.exp(scores).sum())
        return total

    weights = np.random.default_rng(0).normal(size=(2, 5, 3))
    gradient, moved = oracle.numeric_gradient(cross_entropy, weights), weights.copy()
    gradient[0] *= context_words
    assert softmax_step(*moved, sources, targets, 0.5) == pytest.approx(cross_entropy(weights))
    np.testing.assert_allclose((weights - moved) / 0.5, gradient, atol=1e-6)


@pytest.mark.parametrize("cbow", [0, 1])
@pytest.mark.parametrize(("words", "sample"), [(4, 0), (1000, 0), (1000, 1e-3)])
def test_it_learns_topics(cbow, words, sample):
    corpus = saved("c.txt", topic_text(words, 2, 40 * words + 2000))
    assert topic_score(parse_binary(train(corpus, softmax=1, cbow=cbow, sample=sample))) > 0.97


def test_what_would_take_days_is_refused_with_advice():
    corpus = saved("c.txt", topic_text(20_000, 2, 100_000))
    message = refusal("-train", corpus, *flags(output="v", softmax=1, min_count=1, iter=100_000))
    assert "hours" in message and "negative sampling" in message
