"""Tables: lines into cells, which column holds what, and rows into records."""
