"""Games, advice and analyses as text for a terminal, and seats for people."""
