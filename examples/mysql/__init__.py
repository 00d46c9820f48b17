"""A MySQLCluster operator: a controller, two webhooks, and two versions of one kind."""
