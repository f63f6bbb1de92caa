"""A corpus from any source, in blocks that never split a word or a line end."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from word2vec_cli.core.limits import MAX_UNBROKEN_BYTES
from word2vec_cli.corpus.records import check_is_prose
from word2vec_cli.files.content import BLOCK_BYTES, Content
from word2vec_cli.files.kinds import check_is_text
from word2vec_cli.files.lines import last_line_end, recut
from word2vec_cli.files.streams import contents


class Source(NamedTuple):
    paths: Sequence[str]
    records: str = "auto"  # "none" takes any file for prose

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Small files share a block, since each block costs a hand-over between threads."""
        gathered, gathered_bytes = [], 0
        for content in (content for path in self.paths for content in contents(path)):
            check_is_text(content.name, content.head)
            if self.records != "none":
                check_is_prose(content)
            for block in text_blocks(content, size):
                gathered.append(block)
                gathered_bytes += len(block)
                if gathered_bytes >= size // 32:
                    yield b"".join(gathered)
                    gathered, gathered_bytes = [], 0
        if gathered:
            yield b"".join(gathered)


def _last_separator(block: bytes) -> int:
    return last_line_end(block) or max(block.rfind(b" "), block.rfind(b"\t")) + 1


def text_blocks(content: Content, size: int = BLOCK_BYTES) -> Iterable[bytes]:
    """Each block ends in a separator, and the last one in a line end."""
    if content.complete and content.head.endswith(b"\n"):
        return [content.head]

    def ended() -> Iterator[bytes]:
        block = b"\n"
        for block in filter(None, content.blocks(size)):
            yield block
        if not block.endswith(b"\n"):
            yield b"\n"

    too_long = (
        f"{content.name} runs for over {MAX_UNBROKEN_BYTES >> 20} MB without a space or a line "
        "end; split it into words first"
    )
    return recut(ended(), _last_separator, MAX_UNBROKEN_BYTES, too_long)
