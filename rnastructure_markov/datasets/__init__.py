"""RNAs with probing data and reference structures: loading and fetching them."""
