"""The standard output of the original tools, for scripts that parse it."""

from collections.abc import Sequence
from typing import NamedTuple

from word2vec_cli.cli.console import write
from word2vec_cli.cli.query_loop import answer_queries
from word2vec_cli.cli.rendering import word_shower
from word2vec_cli.core.words import LINE_END, printable
from word2vec_cli.files.lines import fields
from word2vec_cli.query._matches import Matches
from word2vec_cli.query.accuracy import Section, Totals
from word2vec_cli.query.lookup import Lookup, Question, Search
from word2vec_cli.query.terms import Term, literal_terms, proportion_terms


class _Manner(NamedTuple):
    prompt: bytes
    score_heading: bytes
    unknown_position: int
    empty_score: float  # lower scores are not listed, and unused places show this one


_MANNERS = {
    "distance": _Manner(b"Enter word or sentence (EXIT to break): ", b"Cosine distance", -1, -1),
    "analogy": _Manner(b"Enter three words (EXIT to break): ", b"Distance", 0, 0),
}


def _echo(command: str, lookup: Lookup, words: Sequence[bytes]) -> tuple[bytes, list[Term]]:
    """What is printed about a query's words, and its terms if it can be answered."""
    analogy, show, lines = command == "analogy", word_shower("classic"), b""
    if analogy and len(words) < 3:
        return (
            b"Only %d words were entered.. three words are needed at the input to perform the "
            b"calculation\n" % len(words)
        ), []
    for word in words:
        row = lookup.vectors.find(word)
        known = row >= 0 and not (analogy and word == LINE_END)
        position = row if known else _MANNERS[command].unknown_position
        lines += b"\nWord: %b  Position in vocabulary: %d\n" % (show(word), position)
        if not (known or lookup.vectors.is_composed(word)):
            return lines + b"Out of dictionary word!\n", []
    if analogy:  # further words are only left out of the results
        return lines, proportion_terms(words) + [Term(word, 0) for word in words[3:]]
    return lines, literal_terms(words)


def _listing(manner: _Manner, lookup: Lookup, matches: Matches, top: int) -> bytes:
    show, word = word_shower("classic"), lookup.vectors.word
    rows = [(show(word(row)), score) for row, score in matches if score > manner.empty_score]
    rows += [(b"", manner.empty_score)] * (min(top, 40) - len(rows))
    heading = b"\n%50b%22b\n%b\n" % (b"Word", manner.score_heading, b"-" * 72)
    return heading + b"".join([b"%50b\t\t%f\n" % row for row in rows])


def answer_classically(command: str, lookup: Lookup, top: int, given: bytes | None) -> int:
    """The `given` query, or else those on standard input, each followed by the prompt."""
    manner = _MANNERS[command]
    prompt = manner.prompt if given is None else b""

    def respond(lines: list[bytes]) -> int:
        echoes = [_echo(command, lookup, fields(line) or [b""]) for line in lines]
        questions = [Question(b"", terms) for _text, terms in echoes]
        answers = lookup.answer(questions, Search(top, hide_line_end=False))
        write(
            b"".join(
                text + (_listing(manner, lookup, answer.matches, top) if terms else b"") + prompt
                for (text, terms), answer in zip(echoes, answers, strict=True)
            )
        )
        return 0

    write(prompt)
    return answer_queries(lookup, respond, None) if given is None else respond([given])


def _percent(section: Section) -> str:
    # The original divides zero by zero here.
    return "-nan" if section.fraction is None else f"{100 * section.fraction:.2f}"


def classic_accuracy(sections: Sequence[Section]) -> bytes:
    lines = []
    for done, section in enumerate(sections, 1):
        overall, semantic, syntactic = map(_percent, Totals.of(sections[:done]))
        seen = max(section.seen, 1)
        lines += [
            f"{printable(section.name)}:",
            f"ACCURACY TOP1: {100 * section.right / seen:.2f} %  ({section.right} / {seen})",
            f"Total accuracy: {overall} %   Semantic accuracy: {semantic} %   "
            f"Syntactic accuracy: {syntactic} % ",
        ]
    total = Totals.of(sections).overall
    coverage = 100 * total.seen / total.total
    lines.append(f"Questions seen / total: {total.seen} {total.total}   {coverage:.2f} % ")
    return "".join(line + "\n" for line in lines).encode()
