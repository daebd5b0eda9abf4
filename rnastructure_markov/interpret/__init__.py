"""What results mean: scores, well-determined regions and support."""
