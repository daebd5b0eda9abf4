"""What can be learned from profiles, structures and ensembles."""
