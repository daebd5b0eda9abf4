"""Whole jobs: from input files to results, for genomes and batches."""
