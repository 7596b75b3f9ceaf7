"""One module per command. Each defines `command` and imports heavy libraries inside it."""
