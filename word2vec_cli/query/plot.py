"""Pictures: words in two dimensions, and the loss of a run."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import product

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import LINE_END, printable, to_text
from word2vec_cli.files.lines import numbered_lines
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.files.output import open_output
from word2vec_cli.query.search import Query, Searcher, Vector

Points = NDArray[np.float64]
_PLACES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_DISTANCES = (5, 12, 22, 36, 55)  # in points
_HORIZONTAL, _VERTICAL = ("center", "left", "right"), ("center", "bottom", "top")


def project(units: Points, pairs: Sequence[tuple[int, int]]) -> Points:
    """Onto the two principal axes. With pairs, the first axis is their mean offset instead."""
    centred = units - units.mean(axis=0)
    axes = []
    if pairs:
        starts, ends = (list(side) for side in zip(*pairs, strict=True))
        offset = (units[ends] - units[starts]).mean(axis=0)
        axes.append(offset / max(float(np.linalg.norm(offset)), 1e-12))
        rest = centred - np.outer(centred @ axes[0], axes[0])
    else:
        rest = centred
    axes += [*np.linalg.svd(rest, full_matrices=False)[2][:2], np.zeros(units.shape[1])]
    return np.asarray(centred @ np.array(axes[:2]).T)


def _place_labels(
    axes: Axes,
    points: Points,
    labels: Sequence[str],
    colours: Sequence[str],
    main: int,
    drawn: Points,
) -> None:
    """Gives each label the nearest place where it covers nothing `drawn` and no earlier label."""
    axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    pixels, pixels_per_point = axes.transData.transform(points), axes.figure.dpi / 72
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in axes.transData.transform(drawn)]
    for index, (label, colour) in enumerate(zip(labels, colours, strict=True)):
        text = axes.annotate(
            label,
            tuple(points[index]),
            (0, 0),
            textcoords="offset points",
            color=colour,
            fontsize=11 if index < main else 9,
            fontweight="bold" if index < main else "normal",
        )
        width, height = text.get_window_extent().size
        options = []
        for distance, (right, up) in product(_DISTANCES, _PLACES):
            x, y = pixels[index] + np.array([right, up]) * distance * pixels_per_point
            box = Bbox.from_bounds(
                x + (right - 1) * width / 2, y + (up - 1) * height / 2, width, height
            )
            outside = not all(axes.bbox.contains(*corner) for corner in box.corners())
            options.append((box.count_overlaps(taken) + outside, distance, right, up, box))
        _clashes, distance, right, up, box = min(options, key=lambda option: option[0])
        text.set(
            position=(right * distance, up * distance), ha=_HORIZONTAL[right], va=_VERTICAL[up]
        )
        taken.append(box.padded(2))
        if distance > _DISTANCES[1]:
            tip = pixels[index] + np.array([right, up]) * distance * pixels_per_point
            line = np.array([points[index], axes.transData.inverted().transform(tip)])
            axes.plot(*line.T, color=colour, linewidth=0.4, scalex=False, scaley=False)


def _figure() -> tuple[Figure, Axes]:
    # Words are text, never TeX, and stay text in an SVG.
    matplotlib.rcParams.update({"text.parse_math": False, "text.usetex": False})
    matplotlib.rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(9, 6), dpi=110)
    return figure, figure.add_subplot()


def _save(figure: Figure, path: str) -> None:
    check_watched()
    with open_output(path) as file:
        figure.savefig(file, format=os.path.splitext(path)[1][1:].lower() or "png")


def plot_words(
    searcher: Searcher,
    found: Mapping[bytes, Vector],
    words: Sequence[bytes],
    pairs: Sequence[tuple[bytes, bytes]],
    neighbours: int,
    path: str,
) -> None:
    vectors = searcher.vectors
    group_of = {word: group for group, word in enumerate(words)}
    for group, pair in enumerate(pairs, len(words)):
        for word in pair:
            group_of.setdefault(word, group)
    main, drawn = len(group_of), dict(found)
    hidden = {row for word in (*group_of, LINE_END) for row in vectors.rows_of(word)}
    queries = [Query([(found[word], 1)], hidden) for word in words]
    for group, matches in enumerate(searcher.nearest(queries, neighbours)):
        for row, _score in matches:
            group_of.setdefault(vectors.word(row), group)
            drawn.setdefault(vectors.word(row), vectors.vector(row))

    shown = list(group_of)
    units = np.array([drawn[word] for word in shown], np.float64)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    arrows = [(shown.index(a), shown.index(b)) for a, b in pairs]
    points = project(units, arrows)
    colours = [f"C{group % 10}" for group in group_of.values()]

    figure, axes = _figure()
    axes.set_position((0.01, 0.01, 0.98, 0.98))
    axes.set_axis_off()
    axes.margins(0.12)
    sizes = [30] * main + [10] * (len(shown) - main)
    axes.scatter(points[:, 0], points[:, 1], s=sizes, c=colours)
    for start, end in arrows:
        style = {"arrowstyle": "->", "color": colours[start], "shrinkA": 4, "shrinkB": 4}
        axes.annotate("", tuple(points[end]), tuple(points[start]), arrowprops=style)
    labels = [printable(to_text(word)) for word in shown]
    shafts = [np.linspace(points[start], points[end], 80) for start, end in arrows]
    _place_labels(axes, points, labels, colours, main, np.concatenate([points, *shafts]))
    _save(figure, path)


def plot_loss(log: str, path: str) -> None:
    losses = {}
    for number, line in numbered_lines(log):
        try:
            entry = json.loads(line)
            losses[int(entry["epoch"])] = float(entry["loss"])
        except ValueError, TypeError, KeyError, OverflowError:
            raise UserError(f"{log}, line {number}: not a line that -log writes") from None
    if not losses:
        raise UserError(f"{log} has no finished epoch yet")
    figure, axes = _figure()
    axes.plot(list(losses), list(losses.values()), marker="o" if len(losses) <= 50 else "")
    axes.set(xlabel="epoch", ylabel="loss per predicted word")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    _save(figure, path)
