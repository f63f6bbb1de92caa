"""What the kernels must compute, slowly and in doubles.

A batch is (means, tiles), two lists of steps, and a step is (inputs, outputs, labels).
"""

import numpy as np


def loss_and_errors(hidden, outputs, labels):
    """errors = -d loss / d scores"""
    scores, labels = hidden @ outputs.T, np.array(labels)
    loss = np.logaddexp(0, np.where(labels, -scores, scores)).sum()
    return loss, labels - 1 / (1 + np.exp(-scores))


def _update_outputs(weights, outputs, hidden, gradients):
    """Updates the outputs one by one, and returns the change that `hidden` is due."""
    change = np.zeros_like(hidden)
    for row, gradient in zip(outputs, gradients.T, strict=True):
        change += np.outer(gradient, weights[row])
        weights[row] += gradient @ hidden
    return change


def _groups(count, most):
    """Inputs are applied `most` at a time, and what is left in halves of that."""
    first = 0
    while first < count:
        while first + most > count:
            most //= 2
        yield slice(first, first + most)
        first += most


def skip_gram(weights, rate, batches, group, frozen=0):
    total = 0
    for _, tiles in batches:
        scored = [
            loss_and_errors(weights[ins], weights[outs], labels) for ins, outs, labels in tiles
        ]
        for (inputs, outputs, _), (loss, errors) in zip(tiles, scored, strict=True):
            total += loss
            for part in _groups(len(inputs), group):
                hidden = weights[inputs[part]]
                changes = _update_outputs(weights, outputs, hidden, rate * errors[part])
                for row, change in zip(inputs[part], changes, strict=True):
                    weights[row] += change * (row >= frozen)
    return total


def cbow(weights, rate, batches, group, frozen=0):
    total = 0
    for means, tiles in batches:
        hidden = np.array([weights[inputs].mean(axis=0) for inputs, _, _ in means])
        steps = tiles + [([k], outputs, labels) for k, (_, outputs, labels) in enumerate(means)]
        scored = [loss_and_errors(hidden[ks], weights[rows], labels) for ks, rows, labels in steps]
        changes = np.zeros_like(hidden)
        for (ks, outputs, _), (loss, errors) in zip(steps, scored, strict=True):
            total += loss
            for part in _groups(len(ks), group):
                own = ks[part]
                changes[own] += _update_outputs(weights, outputs, hidden[own], rate * errors[part])
        for (inputs, _, _), change in zip(means, changes, strict=True):
            np.add.at(weights, [row for row in inputs if row >= frozen], change)
    return total


def numeric_gradient(loss, weights, step=1e-6):
    gradient = np.zeros_like(weights)
    for index in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[index] = step
        gradient[index] = (loss(weights + nudge) - loss(weights - nudge)) / (2 * step)
    return gradient


def ngram_buckets(word, minn, maxn, bucket):
    """For a word in UTF-8, by fastText's rules."""
    marked, found = f"<{word.decode()}>", []
    for start in range(len(marked) if word != b"</s>" else 0):
        for end in range(start + minn, min(start + maxn, len(marked)) + 1):
            if marked[start:end] not in ("<", ">"):
                digest = 2166136261
                for byte in np.frombuffer(marked[start:end].encode(), np.int8).tolist():
                    digest = (digest ^ byte) * 16777619 % 2**32
                found.append(digest % bucket)
    return found


def with_subwords(replay, weights, plans, buckets_by_word, push):
    """Replays plans, and after each step gives every n-gram of every input word its share."""
    words = len(buckets_by_word)
    used = np.unique(np.concatenate(buckets_by_word))
    has = np.array(
        [np.bincount(np.searchsorted(used, each), None, len(used)) for each in buckets_by_word]
    )
    mean = has / (has.sum(axis=1, keepdims=True) + 1)
    own, ngrams = weights[:words].copy(), np.zeros((len(used), weights.shape[1]))
    for rate, batches in plans:
        for batch in batches:
            inputs = np.unique([row for step in batch[0] or batch[1] for row in step[0]])
            weights[inputs] = before = own[inputs] + mean[inputs] @ ngrams
            replay(weights, rate, [batch], group=1)
            change = weights[inputs] - before
            ngrams += push * has[inputs].T @ change
            own[inputs] += (1 - push * (mean * has)[inputs].sum(axis=1, keepdims=True)) * change
    return own + mean @ ngrams
