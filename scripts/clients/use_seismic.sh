#!/bin/sh
# Run unmodified SEISMIC-RNA's fold step, on DMS reads that it simulates.
#
# Usage: use_seismic.sh, in a scratch folder, with seismic and the programs on PATH and DATAPATH set.
set -eu

seismic -q datapath | grep -Fx "DATAPATH=$DATAPATH"
seismic -q sim ref --refs refs --ref rna --reflen 150 --seed 1
seismic -q sim fold sim/refs/refs.fa --fold-backend rnastructure --fold-max 1
seismic -q sim params --ct-file sim/params/rna/full/simulated.ct --seed 1
seismic -q sim idmut --param-dir sim/params/rna/full --num-reads 20000 --seed 1 --num-cpus 1
seismic -q filter sim/samples --num-cpus 1

# seismic logs a failed step and goes on, so each result is looked for.
fold() {
    branch=$1
    shift
    seismic -q fold sim/samples/*/filter --branch "$branch" --fold-backend rnastructure "$@"
    grep -h -m 1 'kcal/mol' sim/samples/*/fold_"$branch"/rna/full/*.ct
}
printf 'DS:\n-1\nSS:\n10\n11\n-1\nMod:\n-1\nPairs:\n-1 -1\nFMN:\n-1\nForbids:\n-1 -1\n' >rna.con
fold dms --num-cpus 1
fold deigan --num-cpus 2 --fold-energy-method deigan --fold-mfe --fold-temp 25 --fold-md 100 \
    --fold-isolated --fold-constraint rna.con
echo "$(seismic --version): folded with --DMS and with --SHAPE"
