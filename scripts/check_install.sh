#!/usr/bin/env bash
# Installs the committed package outside the checkout with pip, from a wheel built from the sdist
# and from a git URL, and folds the example with each.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

git clone --quiet "$root" clone
uv build --quiet clone --out-dir dist  # the sdist, then the wheel from it
for source in dist/*.whl "git+file://$work/clone"; do
  rm -rf environment
  python3 -m venv environment
  environment/bin/pip install --quiet "$source"
  environment/bin/rnamarkov fold clone/examples/5S.fa --shape clone/examples/5S_simulated.shape \
    --model markov |
    grep --fixed-strings "$(sed -n 3p clone/examples/5S.dbn)"
done
