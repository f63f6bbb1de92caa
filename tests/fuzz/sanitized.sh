#!/usr/bin/env bash
# Builds a copy of the package under AddressSanitizer and UBSan, with bounds checks, and runs
# Python on it with the given arguments. Needs clang and its runtime libraries, on Linux.
set -euo pipefail
python=$PWD/.venv/bin/python
checks="-fsanitize=address,undefined -fno-sanitize-recover=all"
# A float that overflows to infinity, and a pointer moved by zero from NULL, are both intended.
checks+=" -fno-sanitize=float-cast-overflow,pointer-overflow,function"
if [[ $1 == *fuzz* ]]; then
    kind=fuzz
    checks+=" -fsanitize=fuzzer-no-link"
    runtime=$("$python" -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
else
    kind=sanitize
    runtime=$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")
fi

export WORD2VEC_CHECKED=1
CC=clang LDSHARED="clang -shared" CFLAGS=$checks "$python" setup.py --quiet \
    build --build-lib "build/$kind" --build-temp "build/$kind-objects" >/dev/null

# -P keeps the plain build in this folder out of the way.
PYTHONPATH=$PWD/build/$kind LD_PRELOAD="$runtime $(clang -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0 \
    PYTHONMALLOC=malloc exec "$python" -P "$@"
