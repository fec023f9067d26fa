"""Reading what people type: files, settings and names. Shared by the commands, and not public."""
