#!/bin/sh
# Install arnie, RNAvigate and SEISMIC-RNA from PyPI, and run each on the compatible programs.
# Run it in an environment that has this package and uv. SEISMIC-RNA needs Python 3.13.
#
# Usage: scripts/check_clients.sh [PYTHON_3_13]
set -eu

clients=$(cd "$(dirname "$0")/clients" && pwd)
newer_python=${1:-3.13}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

DATAPATH=
settings=$(rnamarkov compat install programs)
eval "$settings"

# arnie's results are compared with the library's, so it joins this environment's packages.
python=$(dirname "$(command -v rnamarkov)")/python
uv pip install --quiet --python "$python" --target arnie-package --no-deps arnie
PYTHONPATH=arnie-package "$python" "$clients/use_arnie.py" "$scratch/programs"

uv venv --quiet --python "$python" rnavigate-environment
uv pip install --quiet --python rnavigate-environment rnavigate
MPLBACKEND=agg rnavigate-environment/bin/python "$clients/use_rnavigate.py"

uv venv --quiet --python "$newer_python" seismic-environment
uv pip install --quiet --python seismic-environment seismic-rna
PATH=$PATH:$scratch/seismic-environment/bin "$clients/use_seismic.sh"
