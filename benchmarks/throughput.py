"""The multiply-adds a second that the partition function reaches, on one thread.

python benchmarks/throughput.py ../shared/data/long/ecoli_23S.fa ../shared/data/long/ecoli_23S.shape

Only those of the multiloop splits and the internal loops count, and no vector lane of padding.
"""

import sys
import time

import rnastructure_markov as rm

LOOPS_A_PAIR = 31 * 32 // 2  # arms a + b <= 30

if __name__ == "__main__":
    rna = rm.load_profile(*sys.argv[1:3])
    started = time.perf_counter()
    pairs = len(rm.partition(rna.sequence, rna.reactivities, model="markov", threads=1).pairs[0])
    seconds = time.perf_counter() - started
    # A branch (i, k) enters 4 products and 2 sums over last branches, in each of three stretches:
    # before i, between i and k, and after k.
    splits = 6 * len(rna) * pairs
    total = splits + 2 * LOOPS_A_PAIR * pairs
    print(f"{total / 1e9:.1f} G multiply-adds in {seconds:.2f} s: {total / seconds / 1e9:.1f} G/s")
