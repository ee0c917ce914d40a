"""Model weights in use: engines, CEFR classifiers, meaning scorers and analysers."""
