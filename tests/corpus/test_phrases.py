from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from support import BIN, DEMO, flags, refusal, run, saved, topic_text


def joined_slowly(text, min_count, threshold):
    lines = [line.split() for line in text.splitlines()]
    words = Counter(word for line in lines for word in line)
    pairs = Counter(pair for line in lines for pair in pairwise(line))
    total = words.total()
    scores = {
        (a, b): (n - min_count) / (words[a] * words[b]) * total for (a, b), n in pairs.items()
    }
    output = []
    for line in lines:
        parts = []
        while line:
            length = 2 if scores.get(tuple(line[:2]), 0) > threshold else 1
            parts.append(b"_".join(line[:length]))
            line = line[length:]
        output.append(b" ".join(parts) + b"\n")
    return b"".join(output), {pair: score for pair, score in scores.items() if score > threshold}


@pytest.mark.parametrize(
    ("text", "min_count", "threshold"),
    [
        (DEMO.read_bytes(), 5, 100),
        (DEMO.read_bytes(), 0, 10),
        (topic_text(600, 20, 600_000), 2, 19.5),
    ],
    ids=["default", "eager", "several stretches"],
)
def test_phrases_follow_the_formula(text, min_count, threshold):
    given = flags(output="-", min_count=min_count, threshold=threshold, save_phrases="list")
    expected, scores = joined_slowly(text, min_count, threshold)
    assert b"_" in expected and run("phrase", "-train", "-", *given, stdin=text).stdout == expected
    listed = [line.split(b"\t") for line in Path("list").read_bytes().splitlines()]
    assert {(a, b): float(score) for a, b, score in listed} == pytest.approx(scores, abs=0.006)


def test_a_list_applies_to_new_text_but_never_across_lines_or_twice():
    listed = saved("list", b"new\tyork\t120.5\r\nyork city\r\n")
    text = b"in New York city\nnew\nyork city " + b"x" * 5000 + b"\n\nnew york"
    given = flags(train="-", output="-", read_phrases=listed, tokenize=1)
    result = run(*given, stdin=text, program=BIN / "word2phrase")
    assert result.stdout == b"in new_york city\nnew\nyork_city " + b"x" * 5000 + b"\n\nnew_york\n"


def test_bad_input_is_named():
    command = "phrase", "-train", DEMO
    assert "-output" in refusal(*command)
    assert "-threshold" in refusal(*command, "-output", "o", "-threshold", "nan")
    assert "line 2" in refusal(
        *command, "-output", "o", "-read-phrases", saved("list", b"a b\nc\n")
    )
    assert "empty" in refusal("phrase", "-train", "-", "-output", "o")
