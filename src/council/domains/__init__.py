"""The kinds of problem that the council can examine. Each is one folder, loaded by name."""
