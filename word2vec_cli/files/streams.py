"""The one way in: a file, a pipe or standard input, with any compression or archive undone."""

import codecs
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.compression import MAGIC, decompressed
from word2vec_cli.files.content import Content, as_stream, reading

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
TAR, TAR_OFFSET = (b"ustar\0", b"ustar  \0"), 257
MAX_LAYERS = 5


def check_inputs(paths: Sequence[str | None]) -> None:
    if paths.count("-") > 1:
        raise UserError("standard input is claimed twice; read one input from a file")
    if "" in paths:
        raise UserError("an input's name is empty; is a shell variable unset?")


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def expand_folders(paths: Iterable[str]) -> list[str]:
    """Replaces each folder by its files in sorted order, leaving out hidden ones."""
    files = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise UserError(f"cannot read {path}: there is no such file or folder")
        if path == "-" or not os.path.isdir(path):
            files.append(path)
            continue
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if not entry.name.startswith("."):
                files += [entry.path] if entry.is_file() else expand_folders([entry.path])
    return files


def contents(path: str, only_one: bool = False) -> Generator[Content]:
    """The content of `path`, or of each file in it if it is an archive. "-" is standard input.

    The content decides how it is read, never the name.
    """
    name = display_name(path)
    with reading(name):
        file = open(0 if path == "-" else path, "rb", 0, closefd=path != "-")  # noqa: SIM115
    with file:
        is_raw = path != "-" or (file.seekable() and not file.tell())
        yield from _unpacked(Content.of(name, file, is_raw), only_one, MAX_LAYERS)


@contextmanager
def open_content(path: str) -> Iterator[Content]:
    """For an input that is one file, even if it comes in an archive."""
    with closing(contents(path, only_one=True)) as found:
        yield next(found)


def _unpacked(content: Content, only_one: bool, layers: int) -> Iterator[Content]:
    name, head = content.name, content.head
    if not layers:
        raise UserError(f"{name} is packed over and over; unpack it first")
    if head.startswith(ZIP) or head.startswith(TAR, TAR_OFFSET):
        yield from _archived(content, only_one, layers)
    elif packed := MAGIC.match(head):
        with reading(name):
            stream = decompressed(content, str(packed.lastgroup))
        with stream:
            yield from _unpacked(Content.of(name, stream), only_one, layers - 1)
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = codecs.iterdecode(content.blocks(), "utf-16")
        yield Content.of(name, as_stream(map(str.encode, text)))
    else:
        yield content.after(len(codecs.BOM_UTF8)) if head.startswith(codecs.BOM_UTF8) else content


def _archived(archive: Content, only_one: bool, layers: int) -> Iterator[Content]:
    from word2vec_cli.files.archives import members  # slow to import

    with ExitStack() as stack:
        with reading(archive.name):
            found = members(archive, archive.head.startswith(ZIP), stack)
        if only_one and len(found) != 1:
            raise UserError(
                f"{archive.name} is an archive of {len(found)} files ({', '.join([*found][:5])}); "
                "choose one with unzip -p or tar -xOf"
            )
        for member, opener in found.items():
            name = archive.name if only_one else f"{member} in {archive.name}"
            with reading(name):
                stream = opener()
            if stream:  # a link to a folder has none
                with stream:
                    yield from _unpacked(Content.of(name, stream), only_one, layers - 1)
