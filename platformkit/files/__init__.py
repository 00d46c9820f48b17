"""Reading users' YAML and JSON files, with errors that name file, line and field."""
