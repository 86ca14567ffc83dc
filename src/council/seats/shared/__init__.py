"""What several seats use: scales from the card, random bodies, and step refinement."""
