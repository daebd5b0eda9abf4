"""Many RNAs, in a way that can be resumed."""
