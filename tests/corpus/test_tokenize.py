import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEMO, ROOT, flags, parse_binary, refusal, run, saved, train

from word2vec_cli.corpus._tokenize import tokenize_block


def tokens(text):
    return tokenize_block(text.encode() + b"\n").decode().removesuffix("\n")


def documented_examples():
    section = (
        (ROOT / "docs/text.md").read_text().partition("| Text | Tokens |")[2].partition("\n\n")[0]
    )
    return re.findall(r"^\| `(.+?)` \| `(.+?)` \|", section, re.MULTILINE)


def test_the_documented_examples():
    examples = documented_examples()
    assert len(examples) > 5
    assert [(text, tokens(text)) for text, _ in examples] == examples


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  a \t b\u00a0c\u3000d\u200be  ", "a b c d e"),
        ("E\u0301COLE", "e\u0301cole"),
        ("\u0645\u06cc\u200c\u0631\u0648\u0645", "\u0645\u06cc\u200c\u0631\u0648\u0645"),
        ("ok\u2764\ufe0f\U0001f44d\U0001f3fd", "ok \u2764\ufe0f \U0001f44d\U0001f3fd"),
        ("a\r\n\r\nb \rc", "a\n\nb\nc"),
        ("İ", "i"),
    ],
)
def test_spaces_marks_and_line_ends(text, expected):
    assert tokens(text) == expected


@given(
    st.lists(
        st.text(max_size=3).map(str.encode)
        | st.binary(max_size=2)
        | st.sampled_from([b"'", b" ", b"A", "Σ".encode()])
    )
)
def test_running_it_twice_changes_nothing(pieces):
    once = tokenize_block(b"".join(pieces) + b"\n")
    assert tokenize_block(once) == once


@given(st.text("abCD09_ .,!-'\n"))
def test_ascii_matches_a_regular_expression(text):
    lines = (" ".join(re.findall(r"\w+(?:'\w+)*|\S", line)) for line in text.lower().split("\n"))
    assert tokens(text) == "\n".join(lines)


def test_bytes_that_are_not_utf8_stay_in_their_word():
    assert (
        tokenize_block(b"Caf\xe9, \xed\xa0\x80 \xf0\x9f\n") == b"caf\xe9 , \xed\xa0\x80 \xf0\x9f\n"
    )


def test_a_line_longer_than_a_block():
    result = run("tokenize", stdin=b"One, two  " * 200_000 + b" " * 600_000)
    assert result.stdout == (b"one , two " * 200_000)[:-1] + b"\n"


def test_the_flag_does_what_the_command_does():
    raw = saved("raw.txt", DEMO.read_bytes().title().replace(b"\n", b".\n"))
    assert train(raw, tokenize=1) == train("-", stdin=run("tokenize", raw).stdout) != train(raw)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("丄 丂 們 說 話", "gbk"), ("アイス テスト 表示", "shift_jis"), ("許功蓋 的書", "big5")],
)
def test_encodings_that_it_would_damage_are_refused(text, encoding):
    data = f"{text}\n".encode(encoding) * 5
    assert "not UTF-8" in refusal("tokenize", stdin=data)
    assert "not UTF-8" in refusal("tokenize", stdin=DEMO.read_bytes() + data * 2000)


def test_latin_1_passes():
    text = (
        "Déjà été à côté de la forêt, le garçon était fatigué. “Oui.” – “Non.”\n".encode("cp1252")
        * 20
    )
    assert run("tokenize", stdin=text).stdout.split()[:2] == [b"d\xe9j\xe0", b"\xe9t\xe9"]


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("-lower 0", "King’s ΟΔΟΣ, İzmir", "King's ΟΔΟΣ , İzmir"),
        ("-punctuation drop", '"Don\'t!" she said ❤️ -- é.\n...\nok', "don't she said é\n\nok"),
        (
            "-compounds keep",
            "Spider-Man, 3.14; 1,000 U.S. (C++) c# COVID-19. é.g. 10:30",
            "spider-man , 3.14 ; 1,000 u.s. ( c++ ) c# covid-19 . é.g. 10:30",
        ),
        (
            "-compounds keep",
            "a+b so--on plan B. end.Next 1, 2 -x 5.",
            "a + b so - - on plan b . end . next 1 , 2 - x 5 .",
        ),
        ("-compounds keep -punctuation drop", "In the U.S., x-ray - 2.5!", "in the u.s. x-ray 2.5"),
        ("-unwrap 1", "\n\nOne\r\ntwo.\r\n \r\n\r\nThree\n  four", "one two .\nthree four"),
        ("-unwrap 1 -punctuation drop", "a\n--\nb\n\nc", "a b\nc"),
    ],
)
def test_rules(rules, text, expected):
    assert run("tokenize", *rules.split(), stdin=text.encode()).stdout.decode() == expected + "\n"


def test_unwrapping_does_not_depend_on_where_blocks_or_files_end():
    paragraphs = [b"w%d ab" % n + b" c" * (n % 5) for n in range(150_000)]
    wrapped = saved("a", b"\r\n\r\n".join(each.replace(b" ", b"\r\n") for each in paragraphs))
    assert run("tokenize", wrapped, wrapped, "-unwrap", 1).stdout.splitlines() == 2 * paragraphs


def test_rules_turn_tokenizing_on_and_are_kept_in_a_checkpoint():
    raw = saved("raw", DEMO.read_bytes().title().replace(b"\n", b", x-ray.\n"))
    rules = {"lower": 0, "punctuation": "drop", "compounds": "keep"}
    vectors = train(raw, **rules, checkpoint="state")
    assert vectors == train(saved("clean", run("tokenize", raw, *flags(**rules)).stdout))
    assert train(raw, resume="state") == vectors
    assert list(parse_binary(train(raw, init="state"))) == list(parse_binary(vectors))
    assert "-tokenize 0" in refusal("-train", raw, *flags(tokenize=0, lower=0))
