"""Aggregated APIs: computed resources behind an APIService."""
