"""One module for each command. Each has `register(app)`, and imports the library when it runs."""
