"""Plain text and LaTeX, in and out."""
