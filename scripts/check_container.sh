#!/bin/sh
# Build docker/Dockerfile with no Docker engine or registry, then fold an RNA from a mounted
# folder as the image's own user. Needs root, debootstrap and buildah.
#
# Usage: scripts/check_container.sh SEQUENCE.fa PROFILE.shape [MIRROR]
set -eu

[ $# -ge 2 ] || { sed -n 's/^# Usage/Usage/p' "$0" >&2; exit 2; }
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT

mkdir -m 777 "$scratch/data"
install -m 644 "$1" "$scratch/data/rna.fa"
install -m 644 "$2" "$scratch/data/rna.shape"

export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs
builder() { buildah --root "$scratch/images" --runroot "$scratch/run" "$@"; }

debootstrap --variant=minbase bookworm "$scratch/base" ${3:+"$3"} >"$scratch/debootstrap.log"
rm -f "$scratch"/base/var/cache/apt/archives/*.deb
# Behind a proxy, the build needs this machine's own certificates.
if [ -d /usr/local/share/ca-certificates ]; then
    cp -RL /usr/local/share/ca-certificates "$scratch/base/usr/local/share/"
fi
base=$(builder from scratch)
builder add --quiet "$base" "$scratch/base" /
builder commit --quiet --rm "$base" localhost/base

builder bud --build-arg BASE=localhost/base -f "$project/docker/Dockerfile" \
    -t localhost/rnamarkov "$project"

container=$(builder from localhost/rnamarkov)
builder run --volume "$scratch/data:/data" "$container" -- sh -eux -c '
    test "$(id -u)" -ne 0
    test -z "$(command -v g++)"
    test -f "$DATAPATH/rna.stack.dg"
    rnamarkov fold rna.fa --shape rna.shape --model markov -o markov.ct
    Fold rna.fa compatible.ct -sh rna.shape --markov -mfe
    scorer compatible.ct markov.ct score.txt --exact
    test "$(grep -c "= 100.00%" score.txt)" -eq 2
    partition rna.fa rna.pfs -sh rna.shape
    ProbabilityPlot rna.pfs rna.svg --svg
    rnamarkov analyze rna.fa --shape rna.shape -o analysis'

test "$(stat -c %u "$scratch/data/markov.ct")" -ne 0
head -n 1 "$scratch/data/markov.ct"
builder images localhost/rnamarkov
echo "The image builds, and folds from a mounted folder as a user other than root."
