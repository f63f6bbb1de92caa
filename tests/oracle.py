"""What the kernels must compute, slowly and in doubles. A step is (inputs, outputs, labels)."""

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


def skip_gram(weights, rate, _batch, steps, frozen=0):
    total = 0
    for inputs, outputs, labels in steps:
        loss, errors = loss_and_errors(weights[inputs], weights[outputs], labels)
        total += loss
        for i in range(0, len(inputs), 2):
            pair = inputs[i : i + 2]
            changes = _update_outputs(weights, outputs, weights[pair], rate * errors[i : i + 2])
            for row, change in zip(pair, changes, strict=True):
                weights[row] += change * (row >= frozen)
    return total


def cbow(weights, rate, batch, steps, frozen=0):
    total, steps = 0, list(steps)
    while steps:
        scores = np.cumsum([len(outputs) for _, outputs, _ in steps[:batch]])
        scored = []
        for _ in range(np.count_nonzero(scores <= 64)):
            inputs, outputs, labels = steps.pop(0)
            mean = weights[inputs].mean(axis=0, keepdims=True)
            loss, errors = loss_and_errors(mean, weights[outputs], labels)
            total += loss
            scored.append((inputs, outputs, mean, errors))
        for inputs, outputs, mean, errors in scored:
            [change] = _update_outputs(weights, outputs, mean, rate * errors)
            np.add.at(weights, [row for row in inputs if row >= frozen], change)
    return total


def numeric_gradient(loss, weights, step=1e-6):
    gradient = np.zeros_like(weights)
    for index in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[index] = step
        gradient[index] = (loss(weights + nudge) - loss(weights - nudge)) / (2 * step)
    return gradient
