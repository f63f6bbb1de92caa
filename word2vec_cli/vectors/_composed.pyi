from word2vec_cli.core.words import NgramScheme
from word2vec_cli.files.mapped import Mapping
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.formats.fasttext import Layout

def skip_entries(data: Mapping | bytes, at: int, count: int) -> int: ...

class ComposedVectors(Vectors):
    scheme: NgramScheme
    def __init__(self, name: str, data: Mapping | bytes, layout: Layout, most: int) -> None: ...
    def bucket_rows(self) -> memoryview: ...
