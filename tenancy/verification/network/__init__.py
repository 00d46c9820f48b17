"""Real packets between short-lived pods of different tenants."""
