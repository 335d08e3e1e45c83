"""Photos to findings to a patient record."""
