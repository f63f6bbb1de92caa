"""A corpus from any source, in blocks that never split a word or a line end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_UNBROKEN_BYTES
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.corpus.records.read import field_lines, read_columns
from word2vec_cli.corpus.records.recognise import check_is_prose
from word2vec_cli.corpus.tokenize import Tokenizer
from word2vec_cli.files.content import BLOCK_BYTES, Content
from word2vec_cli.files.kinds import check_is_text, is_parquet
from word2vec_cli.files.lines import last_line_end, recut
from word2vec_cli.files.streams import contents


@dataclass(frozen=True)
class Source:
    """Fields are named after their flags."""

    paths: Sequence[str]
    records: str = "auto"  # "none" takes any file for prose
    field: Sequence[str] = ()
    group_by: str | None = None
    order_by: str | None = None
    tokenizer: Tokenizer | None = None  # which whoever takes the blocks applies, on its threads

    def __post_init__(self) -> None:
        if self.order_by and not self.group_by:
            raise UserError("-order-by orders the events of a line, so it needs -group-by")
        if self.field and self.records == "none":
            raise UserError("-records none reads plain text, which has no -field")
        if not self.field and (self.group_by or self.records not in ("auto", "none")):
            raise UserError("add -field NAME, which says where a record's text or item is")

    def tokenized(self, tokenizer: Tokenizer | None) -> Self:
        """An event log's values are ids, so they never are."""
        return replace(self, tokenizer=None if self.group_by else tokenizer)

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        unwraps = bool(self.tokenizer and self.tokenizer.unwrap)
        if not self.field:
            return self._prose(size, unwraps)
        keys = [name for name in (self.group_by, self.order_by) if name]
        batches = read_columns(self.paths, self.records, [*keys, *self.field])
        if not self.group_by:
            return field_lines(batches, "\n\n" if unwraps else "\n")
        from word2vec_cli.corpus.records.events import grouped_lines

        return grouped_lines(batches, self.order_by)

    def tokens(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """The blocks, with the tokenizer applied."""
        if not self.tokenizer:
            yield from self.blocks(size)
            return
        with Threads(usable_cpus()) as threads:
            yield from threads.stream(self.tokenizer.__call__, self.blocks(size))

    def _prose(self, size: int, unwraps: bool) -> Iterator[bytes]:
        """Small files share a block, since each block costs a hand-over between threads."""
        gathered, gathered_bytes = [], 0
        for content in (content for path in self.paths for content in contents(path)):
            if is_parquet(content.head):
                from word2vec_cli.corpus.records.parquet import needs_a_field

                raise needs_a_field(content)
            check_is_text(content.name, content.head)
            if self.records != "none":
                check_is_prose(content)
            for block in _wrapped_blocks(content, size) if unwraps else text_blocks(content, size):
                gathered.append(block)
                gathered_bytes += len(block)
                if gathered_bytes >= size // 32:
                    yield b"".join(gathered)
                    gathered, gathered_bytes = [], 0
        if gathered:
            yield b"".join(gathered)


def _last_separator(block: bytes) -> int:
    return last_line_end(block) or max(block.rfind(b" "), block.rfind(b"\t")) + 1


def _unbroken(name: str) -> str:
    return (
        f"{name} runs for over {MAX_UNBROKEN_BYTES >> 20} MB without a space or a line end; split "
        "it into words first"
    )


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

    return recut(ended(), _last_separator, MAX_UNBROKEN_BYTES, _unbroken(content.name))


def _wrapped_blocks(content: Content, size: int) -> Iterable[bytes]:
    """Each block ends just before a word, so that it shows whether a line after it is empty."""
    ended = chain(content.blocks(size), [b"\n\n\n"])
    return recut(ended, _before_last_word, MAX_UNBROKEN_BYTES, _unbroken(content.name))


def _before_last_word(block: bytes) -> int:
    return max(map(block.rstrip().rfind, b" \t\r\n")) + 1


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    too_long = f"a line has over {MAX_UNBROKEN_BYTES >> 20} MB, which is the limit for this job"
    return recut(
        blocks, lambda block: max(map(block.rfind, b"\n\r")) + 1, MAX_UNBROKEN_BYTES, too_long
    )
