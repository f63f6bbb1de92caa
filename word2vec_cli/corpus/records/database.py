"""DuckDB, which reads Parquet and sorts logs. It is large, so it is an extra."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import on_stop_signal, usable_cpus, usable_memory
from word2vec_cli.files.scratch import scratch_folder, writing_scratch

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

THREAD_BYTES = 125_000_000  # with less for each thread, DuckDB runs out where it could spill


def literal(text: str) -> str:
    """Parameters would do, but binding one imports pandas."""
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def database(purpose: str) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """An empty one, and the temporary folder that it spills into."""
    try:
        import duckdb
    except ModuleNotFoundError:
        raise UserError(
            f"{purpose} needs DuckDB; in the source folder, run: pip install '.[records]'"
        ) from None
    with writing_scratch():
        folder = tempfile.TemporaryDirectory(prefix="word2vec-", dir=scratch_folder())
    memory = usable_memory() // 4
    settings = {
        "temp_directory": os.path.join(folder.name, "spilled"),
        "memory_limit": f"{memory}B",
        "threads": str(usable_cpus(max(memory // THREAD_BYTES, 1))),
        "autoinstall_known_extensions": "false",
    }
    try:
        with folder, closing(duckdb.connect(config={**settings})) as connection:
            connection.execute("SET enable_progress_bar = false")
            # A query that Python gives up still waits for the tasks that its threads have begun.
            on_stop_signal.append(connection.interrupt)
            try:
                yield connection, folder.name
            finally:
                on_stop_signal.pop()
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error as error:
        raise UserError(f"{purpose} failed: {str(error).splitlines()[0]}") from None
