"""Ways to simplify one item, and the verdict that they share."""
