"""The config file, variables and flags, as one typed object."""
