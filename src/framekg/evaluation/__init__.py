"""How often roles, frames, scores and clusters are right; docs/figures.md defines each measure."""
