"""The reports of `evaluate`, `compare` and `explain`."""
