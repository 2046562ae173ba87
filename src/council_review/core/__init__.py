"""The rules, as pure functions and plain data. Nothing here reads a file or a socket."""
