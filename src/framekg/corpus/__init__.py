"""From users' files to the counts table."""
