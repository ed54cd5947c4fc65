"""A graph to other formats and to triple stores, and its validation."""
