"""Simulated transcriptomes: random sequences, with reactivities unrelated to any structure."""

import numpy as np


def random_sequence(generator, length):
    return generator.choice(np.frombuffer(b"ACGU", np.uint8), length).tobytes().decode()


def write_transcriptome(folder, lengths, seed=0):
    """Write a FASTA file and a file of profiles, and return their paths."""
    generator = np.random.default_rng(seed)
    fasta, shape = folder / "transcripts.fa", folder / "transcripts.shape"
    with fasta.open("w") as sequences, shape.open("w") as profiles:
        for number, length in enumerate(lengths, 1):
            sequences.write(f">rna{number}\n{random_sequence(generator, length)}\n")
            values = generator.gamma(0.8, 0.6, length).round(3).tolist()
            profiles.write(f">rna{number}\n{' '.join(map(str, values))}\n")
    return fasta, shape
