"""Kazakh text: repair, sentences, morphology, complexity and the checks on a pair."""
