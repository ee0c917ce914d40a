"""Kazakh words taken apart into stems and suffixes, with no dictionary."""
