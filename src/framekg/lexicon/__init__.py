"""Look-ups in the packaged WordNet 3.0, FrameNet 1.7 and VerbNet tables."""
