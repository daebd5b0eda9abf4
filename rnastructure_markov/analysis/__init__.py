"""What is learned from references: the paper's analyses, and training."""
