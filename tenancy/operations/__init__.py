"""What a command, the library or the gateway calls."""
