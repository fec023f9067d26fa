"""From what a user asks for to the points of a plan, and their players."""
