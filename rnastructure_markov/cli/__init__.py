"""The `rnamarkov` command line: parse, call, print. One file a command."""
