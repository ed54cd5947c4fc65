"""Overlap, similarity, communities and comparison, over all of a build's associations."""
