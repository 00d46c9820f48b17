"""Reads the cluster and carries plans out, for the CLI and the controller alike."""
