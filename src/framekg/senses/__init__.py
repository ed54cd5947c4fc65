"""Sorting pairs among a verb's frames, and naming roles and clusters."""
