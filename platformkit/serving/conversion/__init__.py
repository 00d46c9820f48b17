"""Conversion webhooks between the versions of a kind."""
