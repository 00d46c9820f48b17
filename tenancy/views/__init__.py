"""What people look at: tenants, members, workloads, capacity and usage. Nothing here writes."""
