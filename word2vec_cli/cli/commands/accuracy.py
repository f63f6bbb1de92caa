"""`word2vec accuracy`"""

import os
import sys
from collections.abc import Sequence

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.classic import classic_accuracy
from word2vec_cli.cli.console import note, write
from word2vec_cli.cli.parsing import FILE, Command
from word2vec_cli.cli.rendering import facts, json_line, table, tsv
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import printable
from word2vec_cli.query.accuracy import (
    Examiner,
    PairScore,
    Section,
    Totals,
    has_kinds,
)
from word2vec_cli.query.question_files import read_pairs, read_questions
from word2vec_cli.query.search import Searcher
from word2vec_cli.query.sequences import NEAREST, next_item_score
from word2vec_cli.vectors.read import open_vectors


@click.command(cls=Command)
@options.vectors_argument
@click.argument("threshold", type=click.IntRange(0, sys.maxsize), default=0)
@click.option("--questions", type=FILE, help="Analogy questions. [standard input]")
@click.option("--pairs", type=FILE, multiple=True, help="Scored word pairs, for Spearman's rho.")
@click.option(
    "--next", "sequences", type=FILE, help="Held-out sequences, a line each, for the hit rate."
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=NEAREST,
    metavar="N",
    help="With --next, the neighbours that count. [10]",
)
@options.reading_options
@options.method_option
@options.format_option("classic")
def accuracy(
    path: str,
    threshold: int,
    questions: str | None,
    pairs: Sequence[str],
    sequences: str | None,
    top: int,
    limit: int | None,
    known_only: bool,
    method: str,
    style: str,
) -> int:
    """Score vectors on analogy questions, scored word pairs or sequences.

    Only the first THRESHOLD words are used; 0, the default, means all. Case is folded, except in
    sequences.

    \b
      word2vec accuracy vectors.bin 30000 < questions-words.txt
      word2vec accuracy vectors.bin --pairs wordsim353.tsv
      word2vec accuracy items.bin --next last-week.txt
    """
    limit = min(filter(None, (threshold, limit)), default=None)
    if sequences:
        if questions or pairs or style == "classic":
            raise UserError("--next takes no --questions, --pairs or --format classic")
        return _next_items(path, sequences, top, limit, known_only, style)
    if questions is None and not pairs:
        if os.isatty(0):
            raise UserError("give the questions on standard input, or with --questions or --pairs")
        questions = "-"
    options.check_files(path, questions, *pairs)
    asked = None if questions is None else read_questions(questions)
    rated = [read_pairs(name) for name in pairs]
    vectors = open_vectors(path, limit, known_only)
    examiner = Examiner(Searcher(vectors))
    sections = examiner.analogies(asked, method == "mul") if asked else []
    scores = [examiner.pairs(*named) for named in zip(pairs, rated, strict=True)]

    coverage = _coverage(len(vectors), sections, scores)
    composed = {"composed": examiner.composed} if vectors.composes else {}
    coverage += f", with {examiner.composed:,} words composed from subwords" * vectors.composes
    if style == "json":
        write(json_line(_report(len(vectors), sections, scores) | composed))
    elif style == "table":
        write(_table(sections, scores) + printable(coverage).encode() + b"\n")
    elif style == "classic":
        write((classic_accuracy(sections) if sections else b"") + _tsv([], scores))
    else:
        write(_tsv(sections, scores))
        note(coverage)
    return 0


def _next_items(
    path: str, sequences: str, top: int, limit: int | None, known_only: bool, style: str
) -> int:
    from word2vec_cli.corpus.source import Source

    options.check_files(path, sequences)
    searcher = Searcher(open_vectors(path, limit, known_only))
    score = next_item_score(searcher, Source([sequences]).blocks(), top)
    if not score.asked:
        raise UserError(f"in {sequences} no word follows another; put a sequence on each line")
    write(facts({"hit_rate": score.hit_rate, "baseline": score.baseline} | score._asdict(), style))
    return 0


def _coverage(words: int, sections: Sequence[Section], scores: Sequence[PairScore]) -> str:
    total = Totals.of(sections).overall
    parts = [f"{total.seen:,} of {total.total:,} questions"] if sections else []
    parts += [f"{score.seen:,} of {score.total:,} pairs in {score.name}" for score in scores]
    return f"The first {words:,} words cover {' and '.join(parts)}"


def _with_totals(sections: Sequence[Section]) -> list[Section]:
    totals = Totals.of(sections)
    kinds = [totals.semantic, totals.syntactic] if has_kinds(sections) else []
    return [*sections, *kinds, totals.overall] if sections else []


def _number(value: float | None, layout: str) -> str:
    return "" if value is None else format(value, layout)


def _tsv(sections: Sequence[Section], scores: Sequence[PairScore]) -> bytes:
    rows = [
        (each.name, str(each.right), str(each.seen), _number(each.fraction, "f"))
        for each in _with_totals(sections)
    ]
    return tsv(rows + [(s.name, "", str(s.seen), _number(s.spearman, "f")) for s in scores])


def _table(sections: Sequence[Section], scores: Sequence[PairScore]) -> bytes:
    analogies = [
        (each.name, f"{each.right:,}", f"{each.seen:,}", _number(each.fraction, ".2%"))
        for each in _with_totals(sections)
    ]
    pairs = [(each.name, f"{each.seen:,}", _number(each.spearman, ".3f")) for each in scores]
    parts = [table([("section", "right", "seen", "accuracy"), *analogies])] if sections else []
    parts += [table([("pairs", "seen", "Spearman"), *pairs])] if scores else []
    return b"\n".join([*parts, b""])


def _report(
    words: int, sections: Sequence[Section], scores: Sequence[PairScore]
) -> dict[str, object]:
    overall, semantic, syntactic = Totals.of(sections)
    return {
        "accuracy": overall.fraction,
        "semantic": semantic.fraction if has_kinds(sections) else None,
        "syntactic": syntactic.fraction,
        "seen": overall.seen,
        "total": overall.total,
        "words": words,
        "sections": [
            each._asdict() | {"name": printable(each.name), "accuracy": each.fraction}
            for each in sections
        ],
        "pairs": [each._asdict() | {"name": printable(each.name)} for each in scores],
    }
