"""Tooth notation, grades, conditions and views: pure facts, with no I/O."""
