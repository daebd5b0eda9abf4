"""Models that turn a probing profile into energies."""
