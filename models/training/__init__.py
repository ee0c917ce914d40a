"""Training classifiers and simplifiers."""
