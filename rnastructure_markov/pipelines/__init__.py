"""One RNA from end to end, and the files of its results."""
