#!/usr/bin/env bash
# Runs the kernel's tests with its asserts on, under AddressSanitizer and
# UndefinedBehaviorSanitizer. Needs GCC on Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$(uv run python -c 'import sys; print(sys.executable)')
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT

uv pip install --quiet --python "$python" --no-deps --no-cache --target "$site" \
  -C cmake.define.RM_SANITIZE=ON -C build-dir="$site/build" .

# -S keeps the editable install out, so that the package comes from $site. Python itself leaks.
export PYTHONPATH="$site:$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0
"$python" -S -P -c "from rnastructure_markov.folding import native
assert native.kernel().__file__.startswith('$site') and native.kernel().has_asserts"
# Capturing file descriptors would swallow the last words of a failed check.
"$python" -S -P -m pytest -q -p no:cacheprovider --capture=sys "$@" \
  tests/folding/test_{brute_force,golden,known_energies,long,options,suboptimal}.py
