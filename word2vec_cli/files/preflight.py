"""Whatever can be known about outputs before the work starts."""

import errno
import os
import resource
import stat
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.kinds import is_unfinished_run
from word2vec_cli.files.output import draft, is_standard_output, is_stream, writing
from word2vec_cli.files.streams import check_inputs


def _identity(path: str, standard: int) -> object:
    """What two names of one file share. Pipes and devices have none: writing destroys nothing."""
    with suppress(OSError):
        status = os.stat(standard if path == "-" else path)
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return os.path.realpath(path)


def check_outputs(
    outputs: Iterable[str | None], inputs: Iterable[str | None] = (), resumed: str | None = None
) -> None:
    """Refuses outputs that cannot be written, or that would overwrite an input, each other, or an
    unfinished run other than the one that is `resumed`."""
    paths = [path for path in outputs if path is not None]
    sources = [path for path in inputs if path is not None]
    if sum(map(is_standard_output, paths)) > 1:
        raise UserError("standard output is claimed twice; send one output to a file")
    check_inputs(sources)
    # A corpus may be very many files, and none of them can be an output that is not there yet.
    may_clash = any(isinstance(_identity(path, 1), tuple) for path in paths)
    taken = {_identity(path, 0): "an input" for path in sources if may_clash}
    for path in paths:
        if path != "-" and (not path or os.path.isdir(path) or path.endswith("/")):
            raise UserError(f"cannot write '{path}': name a file, not a folder")
        if not (identity := _identity(path, 1)):
            continue
        name = "the file that standard output goes to" if is_standard_output(path) else path
        if role := taken.get(identity):
            raise UserError(f"{name} is also {role}; choose another name for the output")
        taken[identity] = "another output"
        goes_on = resumed and identity == _identity(resumed, 0)
        if not goes_on and is_unfinished_run("/dev/stdout" if path == "-" else path):
            raise UserError(
                f"{name} holds an unfinished run; train with -resume {path} to go on with it, or "
                "delete it to start anew"
            )
        if not is_stream(path):
            with writing(path):
                _check_replaceable(os.path.realpath(path))
    for path in filter(is_stream, paths):
        if not is_standard_output(path) and not os.access(path, os.W_OK):
            raise UserError(f"cannot write {path}: it is read-only, or not open")


def _check_replaceable(target: str) -> None:
    with suppress(FileNotFoundError):  # a name that is too long raises something else
        owners = os.stat(target).st_uid, (folder := os.stat(os.path.dirname(target))).st_uid
        if not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, *owners):
            raise OSError(errno.EPERM, "in this folder only its owner may replace it")
        if os.path.ismount(target):
            raise OSError(errno.EBUSY, "a mounted file cannot be replaced; mount its folder")
    with draft(target):
        pass


def check_room(sizes: Iterable[tuple[str, int]]) -> None:
    """Each output needs at least so many bytes, all at the same time."""
    limit, needed = resource.getrlimit(resource.RLIMIT_FSIZE)[0], Counter[int]()
    for path, size in sizes:
        if not _identity(path, 1):
            continue
        place = 1 if is_standard_output(path) else os.path.dirname(os.path.realpath(path))
        disk, device = os.statvfs(place), os.stat(place).st_dev
        needed[device] += size
        free = (disk.f_bavail if os.geteuid() else disk.f_bfree) * disk.f_frsize
        with writing(path):
            if limit != resource.RLIM_INFINITY and size > limit:
                raise OSError(
                    errno.EFBIG, f"it needs {size:,} bytes, and ulimit -f allows {limit:,}"
                )
            if disk.f_blocks and needed[device] > free:  # some file systems report no size
                cause = f"no room: {needed[device]:,} bytes are needed, and {free:,} are free"
                raise OSError(errno.ENOSPC, cause)
