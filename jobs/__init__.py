"""What a user starts: the command line, one driver per command, settings and presets."""
