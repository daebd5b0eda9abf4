"""Programs that stand in for RNAstructure's: its flags, files and messages over this library."""
