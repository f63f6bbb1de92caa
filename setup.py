"""Builds the Cython extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ISAS = ["base", "avx2", "avx512"]
# The C files that each extension links, beyond its own source.
C_SOURCES = {
    "_kernels": ["dispatch.c", *(f"{kind}_{isa}.c" for kind in ("isa", "fixed") for isa in ISAS)],
    "_count": ["words.c"],
    "_embed": ["words.c"],
    "_matches": ["numbers.c"],
    "_parse": ["numbers.c"],
    "_render": ["numbers.c"],
}
# No -march=native, so that a wheel runs anywhere; no -ffast-math, so that NaN stays NaN.
FLAGS = ["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno", "-fno-wrapv"]
CHECKED = os.environ.get("WORD2VEC_CHECKED") == "1"

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [str(source), *(f"csrc/{name}" for name in C_SOURCES.get(source.stem, []))],
        include_dirs=["csrc"],
        depends=sorted(map(str, Path("csrc").glob("*.h"))),
        extra_compile_args=["-O1", "-g", "-DWORD2VEC_CHECKED"] if CHECKED else FLAGS,
    )
    for source in sorted(Path("word2vec_cli").rglob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "show_performance_hints": not CHECKED,
            "language_level": 3,
            "boundscheck": CHECKED,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    )
)
