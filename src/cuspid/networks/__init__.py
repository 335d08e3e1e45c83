"""The PyTorch networks: one module a paper or a role."""
