"""Topics, their record formats, and the clients that work outside Faust."""
