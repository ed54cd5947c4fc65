"""The query index, queries and their results, and remote stores."""
