"""Builds the Cython extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ISAS = ["base", "avx2", "avx512"]
KERNELS = ["dispatch", *(f"{kind}_{isa}" for isa in ISAS for kind in ("isa", "fixed"))]
C_FILES = sorted(map(str, Path("csrc").glob("*.[ch]")))
# What the other extensions include. They are compiled side by side, so they share no object file.
INCLUDED = ["csrc/kernels.h", "csrc/numbers.h", "csrc/words.h"]
# No -march=native, so that a wheel runs anywhere; no -ffast-math, so that NaN stays NaN.
FLAGS = ["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno", "-fno-wrapv"]
CHECKED = os.environ.get("WORD2VEC_CHECKED") == "1"


def extension(source: Path) -> Extension:
    is_kernels = source.stem == "_kernels"
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source), *(f"csrc/{name}.c" for name in KERNELS if is_kernels)],
        include_dirs=["csrc"],
        depends=C_FILES if is_kernels else INCLUDED,
        extra_compile_args=["-O1", "-g", "-DWORD2VEC_CHECKED"] if CHECKED else FLAGS,
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("word2vec_cli").rglob("*.pyx"))],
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
    ),
    options={"build_ext": {"parallel": min(os.cpu_count() or 1, 8)}},
)
