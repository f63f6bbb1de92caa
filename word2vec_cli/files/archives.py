"""The files in a zip or tar archive, as a folder would give them."""

import tarfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import IO, Any

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.content import Content
from word2vec_cli.files.scratch import ScratchFile

Members = dict[str, Callable[[], Any]]  # a name -> what opens that file


def members(archive: Content, is_zip: bool, stack: ExitStack) -> Members:
    """In sorted order, without hidden files."""
    file = archive.rest
    if not archive.in_place:  # the order is known only at the end
        spool = stack.enter_context(ScratchFile())
        for block in archive.blocks():
            spool.append(block)
        file = spool.file
    file.seek(0)
    found = _zip_members(file) if is_zip else _tar_members(file)
    if {"[Content_Types].xml", "mimetype"} & found.keys():
        raise UserError(f"{archive.name} is an Office document or e-book; save it as plain text")
    parts = {name: [part for part in name.split("/") if part.strip(".")] for name in found}
    return {
        name: found[name]
        for name in sorted(found, key=parts.__getitem__)
        if not any(part.startswith((".", "__MACOSX")) for part in parts[name])
    }


def _zip_members(file: IO[bytes]) -> Members:
    archive = zipfile.ZipFile(file)
    files = (entry for entry in archive.infolist() if not entry.is_dir())
    return {entry.filename: partial(archive.open, entry) for entry in files}


def _tar_members(file: IO[bytes]) -> Members:
    """`tarfile` takes a damaged header for the end, so what follows the end must be zeros, or
    else another archive."""
    found: Members = {}
    while True:
        archive = tarfile.TarFile(fileobj=file)
        for entry in archive:
            if entry.isfile() or entry.islnk() or entry.issym():
                found[entry.name] = partial(archive.extractfile, entry)
        file.seek(archive.offset)
        if not (block := file.read(tarfile.BLOCKSIZE)):
            raise EOFError
        if block.strip(b"\0"):
            raise ValueError("a header in the archive is not valid")
        while block and not block.strip(b"\0"):
            block = file.read(tarfile.BLOCKSIZE)
        if not block:
            return found
        file.seek(-len(block), 1)
