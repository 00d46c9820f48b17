"""The process around the controllers: start and shutdown, flags, leader election, probes and RBAC."""
