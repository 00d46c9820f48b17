"""From a spec and what was observed to the actions that are needed. No network."""
