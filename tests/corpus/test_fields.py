"""-field, -group-by and -order-by."""

import csv
import gzip
import io
import json
import os
import sys
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pytest
from support import DEMO, flags, refusal, run, saved, train

from word2vec_cli.corpus.records import database
from word2vec_cli.corpus.source import Source

SENTENCES = DEMO.read_text().splitlines()[:3000]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def parquet(query):
    duckdb.sql(query).write_parquet("made.parquet")
    return Path("made.parquet").read_bytes()


def tokens(data, *more, **given):
    return run("tokenize", saved("in", data), *flags(**given), *more).stdout.decode(
        "utf-8", "replace"
    )


def grouped(data, **given):
    return tokens(data, field="item", group_by="user", **given).splitlines()


ROWS = [("id", "text"), *enumerate(SENTENCES)]
FORMS = {
    "jsonl": lambda: jsonl({"id": n, "more": {"a": [1]}, "text": text} for n, text in ROWS[1:]),
    "csv": lambda: table(ROWS),
    "excel": lambda: b"\xef\xbb\xbfsep=;\r\n" + table(ROWS, delimiter=";", quoting=csv.QUOTE_ALL),
    "tsv": lambda: table(ROWS, delimiter="\t").decode().encode("utf-16"),
    "parquet": lambda: parquet(f"FROM read_csv('{saved('t.csv', table(ROWS))}')"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_field_trains_as_its_text_does_from_any_source(form):
    expected, data = train(saved("plain", "\n".join(SENTENCES).encode())), FORMS[form]()
    Path("folder").mkdir()
    saved("folder/_SUCCESS", b"")
    assert train(saved("folder/part", data), field="text", checkpoint="state") == expected
    assert train("folder", field="text", resume="state") == expected
    assert train("-", stdin=gzip.compress(data), field="text") == expected
    assert "id, " in refusal("tokenize", "folder", "-field", "txet")
    assert "-field" in refusal("tokenize", "folder")


def test_json_values_stay_text():
    data = (
        b'{"a": {"b": "Deep one"}, "n": 1.50, "list": ["new york", 7, null], "x.y": "dotted"}\n\n'
        b'{"a": null, "n": 10000000000000000000000001, "list": [], "x": {"y": true}}\n'
    )
    fields = [part for name in ("a.b", "n", "list", "x.y") for part in ("-field", name)]
    expected = "deep one\n1.50\nnew_york 7\ndotted\n\n10000000000000000000000001\n\ntrue\n"
    assert tokens(data, *fields, compounds="keep") == expected
    odd = b'{"n": NaN, "list": ["\\ud83d", "caf\xe9"]}\n'  # as Python and old exports write them
    assert tokens(data + odd, *fields, compounds="keep") == expected + "\n\n\ufffd caf\ufffd\n\n"
    assert "a.b" in refusal("tokenize", "in", "-field", "a")


def test_parquet_structs_and_lists():
    data = parquet("SELECT {'b': 'Deep one'} AS a, ['new york', NULL, 'x'] AS list, 7 AS n")
    assert (
        tokens(data, *["-field", "a.b", "-field", "list", "-field", "n"])
        == "deep one\nnew_york x\n7\n"
    )


def test_quotes_in_tsv_are_quoting_only_where_they_can_be():
    assert tokens(b'id\ttext\n1\t"a" b\n2\t5" c\n', field="text") == '" a " b\n5 " c\n'
    assert tokens(b'id\ttext\n1\t"a\t""b"""\n2\tc\n', field="text") == 'a " b "\nc\n'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (jsonl([{"text": "a b"}] * 50_000) + b'{"text": "cut\n{"text": "c"}\n', "line 50001"),
        (b'{"text": "a"}\r\n[1]\r\n', "line 2"),
        (b'[\n  {"text": "a"}\n]\n', "jq -c"),
        (b'id,text\n1,"a\nb"\n\n2,c,d\n', "line 5"),
        (b"id,text\n" + b"1,a\n" * 30_000 + b"2\n", "line 30002"),
        (b'id,text\n1,a\n2,"never closed\n3,c\n', "line 3"),
        (b'id,text\n1,"a \\"b\\" c"\n2,"never closed\n3,lost\n4,"d e"\n', "line 3"),
        (b"text,text\na,b\n", "several columns"),
        (b"PAR1\x15 and no more", "Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_record_is_an_error(data, cause):
    assert cause in refusal("tokenize", saved("in", data), "-field", "text")


def test_a_backslash_escapes_only_a_quote_or_itself():
    rows = ["text,id", r'"a \"b\", c",1', r"c:\d,2", r"c:\,3", r'"e\\, \n",4', '"",5']
    source = Source([saved("in", "\n".join(rows).encode())], field=["text"])
    expected = ['a "b", c', r"c:\d", "c:\\", r"e\, \n", ""]
    assert b"".join(source.blocks()).decode().splitlines() == expected


def test_backslashes_outside_quotes_are_text_before_and_after_the_first_quote():
    plain = [r"\\host\share,1"] * 9000
    rows = ["text,id", *plain, r'"\"a\"",2', '"b', r"c\\d", 'e",3', *plain]
    source = Source([saved("in", "\n".join(rows).encode())], field=["text"])
    words = b"".join(source.blocks()).decode().split()
    assert Counter(words) == {r"\\host\share": 18_000, '"a"': 1, "b": 1, r"c\d": 1, "e": 1}


@pytest.mark.parametrize("delimiter", ",;|\t")
@pytest.mark.parametrize("bare", ['5" nail', r'5" \\ nail', 'a "b" 5"'])
def test_a_quote_inside_a_plain_value_opens_nothing(delimiter, bare):
    values = {
        rf'"\"a\"{delimiter}b"': f'"a"{delimiter}b',
        bare: bare,
        r"\\host": r"\\host",
        r' "c\\d"': r"c\d",
        r'"""e"" \\"': '"e" \\',
        r"f\\g": r"f\\g",
    }
    rows = [f"id{delimiter}text", *(f"1{delimiter}{value}" for value in values)]
    source = Source([saved("in", "\n".join(rows).encode())], field=["text"])
    assert b"".join(source.blocks()).decode().splitlines() == list(values.values())


def test_quoting_is_told_from_the_first_quotes_however_late():
    late = b"id\ttext\n" + b"1\tplain\n" * 90_000 + b'a\t"x\nb\ty\nc\t12"\n'
    assert tokens(late, field="id").endswith("1\na\nb\nc\n")
    assert tokens(b'id,text\n1,"a \\"b\\" c"\n', field="text") == 'a " b " c\n'
    assert tokens(b'id,"two\nlines",text\n1,2,abc\n', field="text") == "abc\n"


def test_a_partitioned_table_with_markers_and_nan():
    query = "FROM (VALUES ('a b', 1.5::DOUBLE), ('a b', 'NaN'), ('c', 2)) AS log(buyer, item)"
    duckdb.sql(f"COPY ({query}) TO 'log' (FORMAT parquet, PARTITION_BY buyer)")
    saved("log/_committed_1", b'{"added": []}')
    assert run("tokenize", "log", *flags(field="item", group_by="buyer")).stdout == b"1.5\n2.0\n"


def test_a_log_is_grouped_as_python_would():
    chance = np.random.default_rng(1)
    events = chance.integers(1, [300, 50, 40], (200_000, 3)).tolist()
    lines = {}
    for user, item, time in events:
        lines.setdefault(user, []).append((time, item))
    expected = [
        " ".join(str(item) for _, item in sorted(line, key=lambda event: event[0]))
        for line in lines.values()
    ]
    assert grouped(table([("user", "item", "at"), *events]), order_by="at") == expected
    records = jsonl({"user": user, "item": item} for user, item, _ in events)
    assert grouped(records) == [" ".join(str(item) for _, item in line) for line in lines.values()]


def test_a_log_that_is_larger_than_its_share_of_memory_spills(monkeypatch):
    monkeypatch.setattr(database, "usable_memory", lambda: 4 * 125_000_000)
    users, count = 1000, 1_400_000  # 147 MB
    log = b"".join(b"%d,%0100d\n" % (n % users, n) for n in range(count))
    source = Source([saved("in", b"user,item\n" + log)], field=["item"], group_by="user")
    lines = b"".join(source.blocks()).splitlines()
    assert len(lines) == users and list(map(int, lines[7].split())) == [*range(7, count, users)]


def test_ids_stay_as_they_are():
    log = b"user,item\n007,NA\n7,1.50\n007,\"Red, Mug 'XL'\"\n"
    log += b',lost\n7,\n7,007\nNA,caf\xe9\nNA,"""\\"\n'
    result = run("tokenize", saved("in", log), *flags(field="item", group_by="user"))
    assert result.stdout == b"NA Red,_Mug_'XL'\n1.50 007\ncaf\xe9 \"\\\n"
    assert "left out 2 of 8" in result.errors
    counted = run(
        "-train",
        "in",
        *flags(field="item", group_by="user", tokenize=1, min_count=1, save_vocab="-"),
    )
    assert b"NA 1\n" in counted.stdout and "not tokenized" in counted.errors


@pytest.mark.parametrize(
    "times",
    [
        ("9", "10", "1e2"),
        ("1700000000000000001", "1700000000000000002", "1700000000000000003"),
        ("2020-01-01T12:00:00+05:00", "2020-01-01T08:00:00Z", "2020-01-02"),
        ("12/9/2010 9:05", "12/9/2010 10:00", "1/13/2011 8:00"),
        ("30.11.2010", "01.12.2010", "02.01.2011"),
        ("12/31/99", "1/1/00", "1/2/00"),
        ("9:30", "10:15", "23:00"),
        ("10/Oct/2000:13:55:36 -0700", "09/Nov/2000:13:55:36 -0700", "01/Dec/2000:13:55:36 -0700"),
        ("3", "950", "1,200"),
        ("1,5", "2", "10,25"),
        ("2020-01-01 09:00:00 AM", "2020-01-01 11:00:00 AM", "2020-01-01 01:00:00 PM"),
        ("9:00 AM", "11:00 AM", "1:00 PM"),
        ("9/15/2020, 9:00:00 AM", "12/15/2020, 9:00:00 AM", "1/2/2021, 9:00:00 AM"),
        ("20 December 2020", "15 January 2021", "1 February 2021"),
        ("1 days", "2 days", "10 days"),
        ("a10", "a9", "b"),
        ("1", "2", ""),
    ],
    ids=lambda times: times[0],
)
def test_order(times):
    rows = [
        ("user", "item", "at"),
        ("u", "c", times[2]),
        ("u", "b", times[1]),
        ("u", "a", times[0]),
    ]
    assert grouped(table(rows), order_by="at") == ["a b c"]


def test_an_order_that_is_in_doubt_is_named():
    given = flags(field="item", group_by="user", order_by="at")
    log = saved("in", b"user,item,at\nu,a,1/2/2020\nu,b,2/1/2020\n")
    assert "day or the month" in refusal("tokenize", log, *given)
    log = saved("in", b"user,item,at\nu,a,9\nu,b,10\nu,c,NA\n")
    assert "'NA' fits no" in run("tokenize", log, *given).errors


def test_nothing_is_left_in_tmpdir():
    Path("tmp").mkdir()
    given, env = flags(field="item", group_by="user"), {"TMPDIR": os.path.abspath("tmp")}
    assert run("tokenize", *given, stdin=b"user,item\nu,a\n", env=env).stdout == b"a\n"
    assert "line 3" in refusal("tokenize", *given, stdin=b"user,item\nu,a\nu\n", env=env)
    assert os.listdir("tmp") == []


def test_a_signal_during_a_query_ends_the_command_quietly():
    """The query has an endless task for each thread, and one of DuckDB's own must stop too."""
    query = " UNION ALL ".join(["SELECT sum(hash(range)) FROM range(1000000000000)"] * 8)
    script = (
        "import os, threading; from word2vec_cli.corpus.records import events\n"
        "def slow(connection, _):\n"
        "    connection.execute('SET threads = 4')\n"
        "    threading.Timer(0.2, os.kill, [os.getpid(), 15]).start()\n"
        f"    connection.execute('{query}').fetchall()\n"
        "events._ordering = slow; from word2vec_cli import __main__"
    )
    given = flags(field="b", group_by="a", order_by="b")
    run("-c", script, "tokenize", *given, stdin=b"a,b\n1,2\n", program=sys.executable, status=143)


def test_without_duckdb_the_error_says_how_to_install_it():
    script = "import sys; sys.modules['duckdb'] = None; from word2vec_cli import __main__"
    command = "-c", script, "tokenize", saved("in", b"user,item\nu,a\n"), "-field", "item"
    assert run(*command, program=sys.executable).stdout == b"a\n"
    assert ".[records]" in refusal(*command, "-group-by", "user", program=sys.executable)


def test_flags_that_need_others():
    assert "-group-by" in refusal("tokenize", DEMO, *flags(field="a", order_by="b"))
    assert "-field" in refusal("tokenize", DEMO, *flags(group_by="b"))
