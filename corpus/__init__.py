"""Records, readers and the run store."""
