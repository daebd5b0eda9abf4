"""Structures whose helices cross: their layout, their penalty, and the search for them."""
