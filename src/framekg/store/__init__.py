"""The build folder, and `Graph` with its entities."""
