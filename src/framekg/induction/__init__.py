"""From counts to argument clusters and their associations with verbs."""
