"""Kazakh training pairs: mining, morphology, the verdict on a pair, and the data set."""
