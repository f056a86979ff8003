"""Scripts for maintainers and teachers."""
