"""Scores of a system's output. A metric that needs a model is handed a scorer."""
