"""A module for each vector format."""

from word2vec_cli.vectors.contract import Format
from word2vec_cli.vectors.formats import binary, fasttext, glove, npy, projector, table, text

# The first whose test accepts a file reads it.
FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (npy, fasttext, text, binary, table, projector, glove)
}
