"""The sentence labeller and the pair model, for inference only."""
