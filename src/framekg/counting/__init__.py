"""Shards to counts: the cache, the cores and Dask."""
