"""Checks of a profile: its reagent, scale and register."""
