"""RNA secondary structure from SHAPE data."""

__version__ = "0.1.0"
