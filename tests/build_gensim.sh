#!/usr/bin/env bash
# Builds a wheel of gensim, the tests' oracle, with the given pip and into the given folder.
# Its own wheels end at Python 3.13, and its source archive holds C that later ones cannot compile.
set -euo pipefail
pip=$1 wheels=$2 version=4.4.0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "Compiling gensim, which takes about a minute"
"$pip" download --quiet --no-deps --no-binary gensim --dest "$work" "gensim==$version"
tar -xzf "$work/gensim-$version.tar.gz" -C "$work" --strip-components 1
# Without that C, its build runs Cython. Only the edit distance comes without a source to run it on.
find "$work/gensim" \( -name '*.c' -o -name '*.cpp' \) -delete
sed -i.old '/fastss/d' "$work/setup.py"
sed -i.old '/levenshtein/d' "$work/gensim/similarities/__init__.py"
"$pip" wheel --quiet --no-deps --wheel-dir "$wheels" "$work"
