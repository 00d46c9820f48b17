"""The kinds that users write: Tenant, Subnamespace and Platform. No network."""
