"""Files to shards of records: one module a format."""
