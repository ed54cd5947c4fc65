"""Fits the models that framekg ships. Needs torch; see docs/training.md."""
