from support import saved

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.corpus.source import Source
from word2vec_cli.corpus.vocabulary import Selection
from word2vec_cli.training.data.corpus import read_corpus
from word2vec_cli.training.settings import Settings


class OneOfTwo(Cluster):
    size = 2


def test_with_whole_line_windows_a_rank_gets_whole_lines():
    source = Source(
        [saved("c", b"".join(word * 100_000 + b"\n" for word in (b"a ", b"b ", b"c ") * 2))]
    )
    corpus = read_corpus(source, Settings(window=0), Selection(), OneOfTwo(), 1, int, True)
    lines = bytes(corpus.ids.astype("u1")).split(b"\0")
    assert len(lines) > 2 and all(len(set(line)) <= 1 for line in lines)
