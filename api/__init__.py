"""Rewrite large corpora to a CEFR reading level, with every rewrite checked."""
