"""Structures whose helices cross: their layers, their penalty, and the search for them."""
