"""A fast drop-in for the original word2vec tools."""

__version__ = "0.4.0"
