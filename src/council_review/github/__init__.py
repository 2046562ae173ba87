"""Pull requests: events, commands, the status and the comment."""
