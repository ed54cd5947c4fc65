"""Verbs to frames, associations to frame elements, words and clusters to synsets."""
