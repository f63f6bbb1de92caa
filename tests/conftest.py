import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")
from support import train  # noqa: E402

from word2vec_cli.core._kernels import supported_isas  # noqa: E402
from word2vec_cli.files import mapped  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Users' commands buffer their output, so a missing flush must show here too.
os.environ.pop("PYTHONUNBUFFERED", None)

# A shell starts background jobs with Ctrl-C ignored, which the tested commands would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_no_watched_files():
    """As in a new process. An earlier test's mapping may await the garbage collector."""
    mapped._watches.clear()


@pytest.fixture(params=supported_isas())
def isa(request, monkeypatch):
    monkeypatch.setenv("WORD2VEC_ISA", request.param)


@pytest.fixture(scope="session")
def demo_vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "vectors.bin"
    path.write_bytes(train(size=50, iter=5))
    return path
