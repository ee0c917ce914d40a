"""Kept pairs as a data set to train on."""
