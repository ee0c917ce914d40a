"""Whether a simplified sentence is safe to train on."""
