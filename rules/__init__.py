"""Pure text logic. Nothing here loads model weights."""
