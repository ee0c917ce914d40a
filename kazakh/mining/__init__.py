"""From a corpus to its word counts and its distinct complex sentences."""
