"""The serving certificate, and its rotation."""
