"""Where each nucleotide goes in a drawing."""
