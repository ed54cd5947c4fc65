"""IRIs, Turtle, the build folder, SPARQL, exports and triple stores."""
