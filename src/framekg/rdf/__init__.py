"""IRIs, and the mapping between tables and triples."""
