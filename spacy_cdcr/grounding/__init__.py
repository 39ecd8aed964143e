"""Time expressions to intervals, and place names to coordinates and regions."""
