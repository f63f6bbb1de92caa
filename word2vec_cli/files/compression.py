"""gzip, bzip2, xz and zstd: every stream of a file is decoded, or the file is refused."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import IO, Any

from word2vec_cli.files.content import BLOCK_BYTES, Content, as_stream

MAGIC = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # a frame, or a skippable one
)
# The file classes beside these take a damaged later stream for the end of the file.
_DECODERS = {
    "bz2": ("bz2", "BZ2Decompressor"),
    "xz": ("lzma", "LZMADecompressor"),
    "zst": ("compression.zstd", "ZstdDecompressor"),
}


def _every_stream(blocks: Iterable[bytes], new_decoder: Callable[[], Any]) -> Iterator[bytes]:
    """Zeros may pad the streams. Anything else must be a whole stream."""
    decoder = None
    for block in blocks:
        # In pieces, because each stream's end copies all that follows it in the piece.
        for start in range(0, len(block), 1 << 16):
            data = block[start : start + (1 << 16)]
            while (data := data if decoder else data.lstrip(b"\0")) or (
                decoder and not decoder.needs_input
            ):
                decoder = decoder or new_decoder()
                yield decoder.decompress(data, BLOCK_BYTES)
                data, decoder = (decoder.unused_data, None) if decoder.eof else (b"", decoder)
    if decoder:
        raise EOFError


def decompressed(content: Content, kind: str) -> IO[bytes]:
    if kind == "gz":
        from xopen import xopen

        return xopen(as_stream(content.blocks()), "rb", format="gz", threads=0)
    module, decoder = _DECODERS[kind]
    return as_stream(_every_stream(content.blocks(), getattr(import_module(module), decoder)))
