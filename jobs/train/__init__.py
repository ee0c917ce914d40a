"""The drivers of `levelmill train`."""
