"""`levelmill pairs`: from raw Kazakh text to a training set."""
