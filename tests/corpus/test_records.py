import pytest
from support import DEMO, flags, refusal, run, saved, topic_text, train

from word2vec_cli.core.errors import UserError
from word2vec_cli.corpus.source import Source

SENTENCES = DEMO.read_text().splitlines()[:40]


def rows(layout, heading=""):
    return heading + "".join(
        layout.format(n=n, text=text) + "\n" for n, text in enumerate(SENTENCES)
    )


def tagged(layout, comment=""):
    sentences = (
        [layout.format(n=n, word=w) + "\n" for n, w in enumerate(s.split(), 1)] for s in SENTENCES
    )
    return "".join(comment + "".join(lines) + "\n" for lines in sentences)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (rows('{{"id": {n}, "body": "{text}"}}'), "JSON lines.*id, body"),
        ('[\n  {\n    "a": "b c"\n  }\n]\n', "JSON"),
        (rows('{{"id": {n}}}', "# exported\n"), "JSON lines.*id"),
        (rows("{n},{text}", " id , text \n"), "CSV"),
        (rows('["{n}", "{text}"]'), "JSON"),
        (rows("{n},{text}", "id,text\n"), "CSV.*id, text"),
        (rows('{n};"{text};\n{text}"', "Export of 2020\n\nNummer;Satz\r\n"), "CSV.*Nummer, Satz"),
        (rows("{n}\t{text}", "\tUtterance\n"), "TSV"),
        (rows("u{n},i{n}", '"buyer","article"\n'), "CSV"),
        (tagged("{word} NN B-NP O"), r"CoNLL.*\$1"),
        (tagged("{n}\t{word}\t{word}\tNOUN\t_\t_\t0\troot\t_\t_", "# text = a\n"), r"CoNLL.*\$2"),
        ("PAR1\x15\x04 and so on", "Parquet"),
        ("</s> 9\nthe 7\ncat 2\n", "vocabulary"),
        ("a 0.1 -0.2 0.3\nb 0.1 0.2 0.3\nc 0.5 0.2 0.3\n", "vectors"),
    ],
    ids=lambda value: value[:12],
)
def test_records_are_refused_by_name(text, named):
    with pytest.raises(UserError, match=named):
        list(Source([saved("input", text.encode())]).blocks())


@pytest.mark.parametrize(
    "text",
    [
        rows("well, {text}"),
        rows("so, {text}", "Hello, world\n"),
        rows("{text}", "{not json} at all\n"),
        rows("{n} {n}"),
        rows("u{n}\ti{n}"),
        rows("{n}\t{n}\t7"),
        rows("{text}\n"),
        "milk\tbread\neggs\tmilk\nwhole milk\ttea\nbread\tjam\n",
        topic_text(50, 5, 1000, line=4)
        .decode()
        .replace(" ", "\t")
        .upper()
        .replace("\n", "\n\n", 9),
    ],
    ids=lambda value: value[:12],
)
def test_what_only_looks_like_records_is_text(text):
    assert b"".join(Source([saved("input", text.encode())]).blocks()) == text.encode()


def test_records_none_reads_anything_in_every_command():
    corpus = saved("c", rows("{n},{text}", "id,text\n").encode())
    assert "-records none" in refusal("tokenize", corpus)
    assert run("tokenize", "-records", "none", corpus).stdout.startswith(b"id , text\n")
    assert run("phrase", "-train", corpus, *flags(records="none", output="-")).stdout.startswith(
        b"id,text"
    )
    vectors = train(corpus, records="none", min_count=1, checkpoint="state")
    assert run("-train", corpus, *flags(resume="state", output="-", binary=1)).stdout == vectors
