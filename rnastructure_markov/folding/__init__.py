"""Thermodynamic parameters, and the only callers of the kernel."""
